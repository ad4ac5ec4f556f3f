"""The studio in headless Chromium: from the release of a handle to the result on the page."""

from __future__ import annotations

import os
import re
import shutil
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import motiondb
from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.figures import Figure
from motiondb_preprocessing import build

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

SECONDS = 10
# For a pace of 1 m/s. The last point is dragged between the two ends, which are equally far.
PATH, ENDS = ((0, 0), (0, 4), (2.4, 5.8)), ((2.4, 8.8), (4.2, 8.2))
NOTES = (
    "studio: `motiondb studio` on the small files and their mirrors, in headless Chromium at "
    "1366x768 with software WebGL on the same cores. The page's own clock runs from the release "
    "of a path's handle until a frame has been drawn with the new result. CPU time is that of "
    "the same span, in the studio's process and in all of the browser's.",
)
_ON_SCREEN = """([x, z]) => {
  const { camera, canvas, nodeRefFromName } = window.__viserMutable;
  const box = canvas.getBoundingClientRect(), point = camera.position.clone().set(x, 0, z);
  nodeRefFromName["/floor"].localToWorld(point).project(camera);
  return [box.left + (box.width * (1 + point.x)) / 2, box.top + (box.height * (1 - point.y)) / 2];
}"""
# The studio sends its message together with the new pose, footprints and timeline.
_STOPWATCH = """() => {
  const message = () => document.querySelector("#studio-message");
  const before = message().dataset.number;
  const frame = () => new Promise(requestAnimationFrame);
  window.lap = new Promise((done) => addEventListener("pointerup", async ({ timeStamp }) => {
    while (message().dataset.number == before || message().matches(".busy")) await frame();
    await frame();
    done([performance.now() - timeStamp, message().innerText]);
  }, { once: true, capture: true }));
}"""


def figures(capture: Capture, rounds: int = 5) -> Iterator[Figure]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (program and find_spec("viser") and find_spec("playwright")):
        print("The studio is not measured: it needs Chromium and '.[dev]'.", file=sys.stderr)
        return
    from playwright.sync_api import sync_playwright

    from motiondb_cli.studio.studio import Studio

    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        db = motiondb.save_database(build(*capture.small, mirror=True), Path(folder, "db.h5"))
        with Studio(db, "db.h5", "127.0.0.1", 0) as studio:
            (thread := threading.Thread(target=studio.run)).start()
            try:
                browser = playwright.chromium.launch(
                    executable_path=program,
                    args=["--disable-gpu", "--disable-quic"],
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                )
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(studio.address)
                laps = _laps(browser, page, db.usual_speed or 1.0, 2 * rounds)
            finally:
                studio.stop()
                thread.join()
    names = ("solved and shown", "the studio's CPU time", "the browser's CPU time")
    for name, target, own in zip(names, (10, None, None), zip(*laps, strict=True), strict=True):
        remark = f"the median of {len(own)} drags; the slowest took {max(own):.0f} ms"
        name, median = f"a {SECONDS} s path, {name}", statistics.median(own)
        yield Figure(name, "ms", median, 1000 * SECONDS, "its length", target, remark)


def _laps(browser: Browser, page: Page, speed: float, count: int) -> list[tuple[float, ...]]:
    """For each drag, in ms: the time that passed, and the studio's and the browser's CPU time."""
    session = browser.new_browser_cdp_session()

    def spent() -> tuple[float, float]:
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return time.process_time(), sum(process["cpuTime"] for process in processes)

    page.wait_for_selector("#command")
    rows = "".join(f"{speed * x},{speed * z}\n" for x, z in (*PATH, ENDS[0]))
    page.locator('input[accept*=".toml"]').set_input_files(
        {"name": "path.csv", "mimeType": "text/csv", "buffer": f"x,z\n{rows}".encode()}
    )
    page.wait_for_selector(f'#studio-message:has-text("Solved: {SECONDS}.0 s")')
    page.wait_for_timeout(2000)  # the camera comes to rest
    laps = []
    for number in range(count):
        start, stop = (
            page.evaluate(_ON_SCREEN, [speed * x, speed * z])
            for x, z in ENDS[:: 1 - 2 * (number % 2)]
        )
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*stop, steps=3)
        page.evaluate(_STOPWATCH)
        page.wait_for_timeout(300)  # as a hand rests before it lets go
        before = spent()
        page.mouse.up()
        lap, said = page.evaluate("window.lap")
        used = [1000 * (now - then) for now, then in zip(spent(), before, strict=True)]
        if (
            not (found := re.match(r"Solved: (\S+) s", said))
            or abs(float(found[1]) - SECONDS) > 0.3
        ):
            raise motiondb.MotiondbError(f"the drag did not give a {SECONDS} s result: {said}")
        laps.append((lap, *used))
    return laps


if __name__ == "__main__":
    run_alone(figures, NOTES)
