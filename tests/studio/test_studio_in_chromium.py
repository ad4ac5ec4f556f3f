"""The real page, driven in headless Chromium."""

import os
import shlex
import shutil
import time
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import motiondb
from motiondb_cli import main

HOSTILE = "<img src=x onerror=alert(1)>**{1+1}**"
# In one step, as the studio may replace a button between Playwright's finding it and its click.
PRESS = """(button) => {
  button.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = button.getBoundingClientRect();
  if (!button.contains(document.elementFromPoint(x + width / 2, y + height / 2))) return false;
  for (const kind of ["pointerdown", "pointerup", "click"])
    button.dispatchEvent(new PointerEvent(kind, { bubbles: true, detail: 1 }));
  return true;
}"""
CAMERA_AT_REST = """async () => {
  const place = () => window.__viserMutable.camera.position.clone(), before = place();
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
  return before.distanceTo(place()) < 1e-4;
}"""
VISERS_OWN = "Unable to preventDefault inside passive event listener invocation."  # at each drag
ON_SCREEN = """([x, y, z]) => {
  const { camera, canvas, nodeRefFromName } = window.__viserMutable;
  const box = canvas.getBoundingClientRect(), point = camera.position.clone().set(x, y, z);
  nodeRefFromName["/floor"].localToWorld(point).project(camera);
  return [box.left + (box.width * (1 + point.x)) / 2, box.top + (box.height * (1 - point.y)) / 2];
}"""
PATIENCE = 180  # seconds: a first solve compiles its kernels
VIDEO_SIZE, VIDEO_FPS, VIDEO_FRAMES = (640, 360), 30, 46


@pytest.fixture(scope="module")
def opened(needs, studio):
    """One page for all, as it is slow to start. It may ask for nothing but its own server."""
    needs(find_spec("playwright"), "Playwright is not installed. Run: pip install '.[dev]'")
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(program, "Chromium is not installed")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=["--disable-gpu", "--disable-quic"],
            # Chromium does not start as root with its sandbox.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        )
        # Software WebGL costs by the pixel, and the layout is the same with fewer.
        page = browser.new_page(viewport={"width": 1000, "height": 560}, device_scale_factor=0.25)
        troubles = []
        own = (studio.address, studio.address.replace("http", "ws")[:-1], "data:", "blob:")
        for event in ("request", "websocket"):
            page.on(event, lambda asked: asked.url.startswith(own) or troubles.append(asked.url))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("console", lambda said: said.type == "error" and troubles.append(said.text))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(studio.address)
        page.wait_for_selector("#command")
        for notice in page.locator(".mantine-Notification-closeButton").all():  # of software WebGL
            notice.dispatch_event("click")
        yield page, troubles


class User:
    def __init__(self, page):
        self.page = page

    def sees(self, text, within="#studio-message"):
        from playwright.sync_api import expect

        expect(self.page.locator(within)).to_contain_text(text)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline

    def hit(self, selector):
        self.until(
            lambda: self.page.locator(selector).locator("visible=true").first.evaluate(PRESS)
        )

    def scrubs(self, share):
        track = self.page.evaluate(
            "document.querySelector('.track').getBoundingClientRect().toJSON()"
        )
        self.page.mouse.click(track["x"] + 1 + share * (track["width"] - 2), track["y"] + 3)

    def fills(self, label, text):
        """viser does not tie a text field to its label."""
        self.page.locator(f"//label[.='{label}']/following::input[1]").fill(text)

    def presses(self, label):
        self.hit(f'button:has-text("{label}")')

    def answered(self, act):
        """The message once the studio has done with `act`."""
        number = self.page.get_attribute("#studio-message", "data-number")
        act()
        newer = f'#studio-message:not(.busy, [data-number="{number}"])'
        said = "newer => document.querySelector(newer)?.innerText"
        return self.page.wait_for_function(said, arg=newer, polling=20).json_value()

    def drags(self, start, stop):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*stop, steps=2)
        self.page.mouse.up()

    def on_floor(self, x, z):
        self.until(lambda: self.page.evaluate(CAMERA_AT_REST))
        return self.page.evaluate(ON_SCREEN, [x, 0, z])

    def downloads(self, label, folder):
        with self.page.expect_download() as download:
            self.presses(label)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def uploads(self, accepting, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        field = self.page.locator(f'input[accept*="{accepting}"]')
        return self.answered(lambda: field.set_input_files(file))

    def reproduces(self, folder):
        """The command that is shown, run on the saved request, writes the file that is offered."""
        motion, request = (
            self.downloads(own, folder) for own in ("Download motion", "Save request")
        )
        zipfile.ZipFile(request).extractall(again := folder / "again")
        os.chdir(again)
        for line in self.page.inner_text("#command").splitlines():
            assert main(shlex.split(line)[1:]) == 0
        assert Path(motion.name).read_bytes() == motion.read_bytes()
        return motiondb.load(motion), request


@pytest.fixture
def user(opened, tmp_path, monkeypatch):
    page, troubles = opened
    monkeypatch.chdir(tmp_path)
    yield User(page)
    found, troubles[:] = set(troubles), []
    assert found <= {VISERS_OWN}


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_path_is_edited_solved_downloaded_and_reopened(user, tmp_path):
    page = user.page
    start, stop = user.on_floor(2, 5.5), user.on_floor(0, 4.5)
    assert "Solved" in user.answered(lambda: user.drags(start, stop))
    assert "Solved" in user.answered(lambda: page.mouse.click(*user.on_floor(1.5, 5.5)))
    user.answered(lambda: user.fills("Speed (m/s)", "1.1"))
    user.answered(lambda: user.hit('button:text-is("walk")'))
    user.answered(lambda: user.presses("Ban this piece"))
    user.answered(lambda: user.hit('button:text-is("2")'))
    user.answered(lambda: user.presses("Take 2"))
    assert "Joined by crossfade" in user.answered(lambda: user.presses("crossfade"))
    user.scrubs(0.5)
    user.sees("Seam at", "#seam")
    motion, request = user.reproduces(tmp_path)
    walked = motion.world_positions[[0, -1], motion.skeleton.pelvis][:, ::2]
    np.testing.assert_allclose(walked, [[0, 0], [1.5, 5.5]], atol=0.2)
    command = page.inner_text("#command")
    assert "--speed 1.1 --keys keys.toml --tags walk --takes 2" in command
    user.answered(lambda: user.presses("Clear"))
    assert "Solved" in user.uploads(".toml", "request.zip", request.read_bytes())
    assert page.inner_text("#command") == command  # with its take and its method


def test_a_mark_is_hit_and_an_impossible_one_keeps_the_work(user, tmp_path):
    page = user.page
    user.answered(lambda: user.presses("Clear"))
    user.answered(lambda: user.hit('button:text-is("mark")'))
    assert "Solved" in user.answered(lambda: page.mouse.click(*user.on_floor(0.5, 3)))
    user.fills("At second", "0.1")
    user.fills("Facing (degrees)", "90")
    assert "Not solved" in user.answered(lambda: user.presses("Apply to the mark"))
    said = user.uploads(".toml", f"{HOSTILE}.toml", f'[[ban]]\n"{HOSTILE}" = 1'.encode())
    assert HOSTILE.replace(" ", "_") in said
    motion = motiondb.load(user.downloads("Download motion", tmp_path))
    end = motion.world_positions[-1, motion.skeleton.pelvis, ::2]
    np.testing.assert_allclose(end, [0.5, 3], atol=0.05)
    assert "Solved" in user.answered(lambda: user.presses("Undo"))


def test_a_downloaded_plan_is_stitched_beside_the_database_and_reopens(user, studio, tmp_path):
    user.answered(lambda: user.presses("wavelet"))
    plan, motion = (user.downloads(f"Download {own}", tmp_path) for own in ("plan", "motion"))
    shutil.copy(studio.desk.db.path, tmp_path)
    assert main(["stitch", plan.name, "-o", "again.bvh"]) == 0
    assert Path("again.bvh").read_bytes() == motion.read_bytes()
    assert "Showing" in user.uploads(".toml", plan.name, plan.read_bytes())


def test_an_upload_over_the_limit_is_refused(user, monkeypatch):
    monkeypatch.setattr("motiondb_cli.studio.gate.MOST_UPLOAD_BYTES", 2**20)
    said = user.uploads(".toml", "long.csv", b"0,0\n" * 2**19)
    assert said == "long.csv: it is over the limit of 1 MiB. Trim or shrink it."


def test_a_clip_shows_its_tags_contacts_and_transitions(user):
    page = user.page
    user.answered(lambda: user.presses("Clips"))
    user.answered(lambda: user.hit('#clips button:has(bdi:text-is("walk"))'))
    user.sees("left foot down", "#timeline")
    page.wait_for_selector("#timeline .track span:text-is('walk')")
    user.scrubs(0.5)
    user.sees("play on", "#transitions")
    target = user.page.inner_text("#transitions button:nth-child(2) bdi").partition(" at ")[0]
    user.answered(lambda: user.hit("#transitions button:nth-child(2)"))
    user.sees(target, '#clips [aria-pressed="true"]')
    user.fills("Name or tag", "onerror mirrored")
    user.answered(lambda: user.hit("#clips button:only-child"))
    assert HOSTILE in page.inner_text("#clips")
    assert HOSTILE in page.inner_text("#studio-message")


@pytest.fixture
def filmed(av, library, tmp_path):
    """A video of a walk from the front and side, and each role's pixels in each of its frames."""
    from motiondb_cli.studio.picture import BONES

    walk = motiondb.resample(motiondb.load(library / "walk.bvh"), VIDEO_FPS)[:VIDEO_FRAMES]
    places = walk.world_positions - walk.world_positions[:, 0].mean(axis=0)
    right, towards = np.array([0.5, 0, -0.866]), np.array([0.866, 0, 0.5])
    flat = np.stack([places @ right, -places[..., 1]], axis=-1)
    seen = np.divide(VIDEO_SIZE, 2) + 800 * flat / (5 - places @ towards)[..., None]
    pixels = {role: seen[:, joint] for role, joint in walk.skeleton.roles.items()}
    with av.open(path := tmp_path / "walk.mp4", "w") as video:
        stream = video.add_stream("mpeg4", VIDEO_FPS, width=VIDEO_SIZE[0], height=VIDEO_SIZE[1])
        for frame in range(VIDEO_FRAMES):
            pen = ImageDraw.Draw(image := Image.new("RGB", VIDEO_SIZE, "#c9cfc4"))
            for bone in (*BONES, ("pelvis", "head")):
                pen.line([tuple(pixels[role][frame]) for role in bone], "#454b57", 14)
            pen.circle(tuple(pixels["head"][frame]), 17, "#454b57")
            video.mux(stream.encode(av.VideoFrame.from_image(image)))
        video.mux(stream.encode())
    return path, pixels


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_key_frames_are_marked_solved_and_downloaded(user, filmed, tmp_path):
    from motiondb_cli.studio.picture import JOINTS

    page, (video, pixels), last = user.page, filmed, VIDEO_FRAMES - 1
    user.answered(lambda: user.presses("Video"))
    assert "damaged" in user.uploads("video", "walk.mp4", b"no video")
    assert "Opened" in user.uploads("video", "walk.mp4", video.read_bytes())
    box = page.locator("#marking").bounding_box()

    def at(joint, frame):
        return (pixels[joint][frame] * box["width"] / VIDEO_SIZE[0] + (box["x"], box["y"])).tolist()

    user.sees("head", "#asked")
    for joint in JOINTS:
        page.mouse.click(*at(joint, 0))
    page.wait_for_selector(f'[data-joint="{JOINTS[-1]}"]')
    flip = page.locator('button:has-text("left wrist")')
    other = "farther" if "nearer" in flip.inner_text() else "nearer"
    user.answered(lambda: user.presses("left wrist"))
    user.sees(other, 'button:has-text("left wrist")')

    user.scrubs(1)
    user.sees(f"frame {last} ", "#playhead")
    page.wait_for_selector(".figure.guess")
    # The background moves the whole guess, and then one joint is put right.
    carried = np.subtract(at("head", last), at("head", 0))
    corner = np.add((box["x"], box["y"]), (box["width"] / 2, 5))
    user.answered(lambda: user.drags(corner.tolist(), (corner + carried).tolist()))
    user.answered(
        lambda: user.drags((at("left_ankle", 0) + carried).tolist(), at("left_ankle", last))
    )
    user.presses("Bend the capture")
    assert "Solved" in user.answered(lambda: user.presses("Solve"))
    page.wait_for_selector("#solved line", state="attached")
    motion, _ = user.reproduces(tmp_path)
    keys = motiondb.read_keypoints(tmp_path / "again/keypoints.csv")
    np.testing.assert_allclose(keys.times, [0, last / VIDEO_FPS], atol=1e-4)
    first = np.array([pixels[joint][0] for joint in keys.joints])
    true = np.stack([first, first + pixels["head"][last] - pixels["head"][0]])
    true[1, keys.joints.index("left_ankle")] = pixels["left_ankle"][last]
    np.testing.assert_allclose(keys.points, true, atol=3)
    assert np.count_nonzero(keys.nearer) == 1
    assert keys.nearer[0, keys.joints.index("left_wrist")] == (1 if other == "nearer" else -1)
    assert "--fit" in page.inner_text("#command")
    assert motion.seconds == pytest.approx(last / VIDEO_FPS, abs=0.1)
