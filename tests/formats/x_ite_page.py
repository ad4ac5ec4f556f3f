"""X_ITE in headless Chromium. Its files and the scenes are served on the loopback address."""

import os
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from formats.web_tools import MODULES

X_ITE = MODULES / "x_ite/dist"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PAGE = """<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<script src="x_ite/x_ite.min.js"></script>
<x3d-canvas splashScreen="false" notifications="false" antialiased="false"
  style="width: 100vw; height: 100vh"></x3d-canvas>
<script>
const browser = () => document.querySelector("x3d-canvas").browser;
const named = (name) => browser().currentScene.getNamedNode(name);
async function drawn() {
  browser().addBrowserEvent();
  await browser().nextFrame();
}

// Each joint's place by its name, from the matrix with which X_ITE last skinned the body.
function joints() {
  const matrices = named("Humanoid").getValue().jointMatricesArray;
  return Object.fromEntries(Array.from(named("Humanoid").joints, (joint, at) => {
    const matrix = new X3D.SFMatrix4f(...matrices.slice(32 * at, 32 * at + 16));
    return [joint.name, [...matrix.multVecMatrix(joint.center)]];
  }));
}

async function load(name) {
  await browser().loadURL(new X3D.MFString(encodeURIComponent(name)));
  await drawn();
}

// Left to itself: the clock's fraction and the joints, on each of some frames.
async function playing(count, clock = "Clock") {
  const seen = [];
  while (seen.length < count) {
    await drawn();
    seen.push([named(clock).fraction_changed, joints()]);
  }
  return seen;
}

// Stopped, with a fraction sent along the clock's routes.
async function held(fraction, clock = "Clock") {
  named("Clock").enabled = false;
  await drawn();
  named(clock).getValue().getField("fraction_changed").setValue(fraction);
  await drawn();
  await drawn();
  return joints();
}
</script>"""


@contextmanager
def x_ite_page(folder, size):
    """A page that loads the files in `folder`, and a list of what goes wrong on it."""
    from playwright.sync_api import sync_playwright

    class Files(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            self.directory = str(X_ITE if path.startswith("/x_ite/") else folder)
            return super().translate_path(path.removeprefix("/x_ite"))

        def log_message(self, *_):
            pass

    (folder / "index.html").write_text(PAGE)
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, troubles = f"http://127.0.0.1:{server.server_port}/", []
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=["--disable-gpu", "--disable-quic"],
            # Chromium does not start as root with its sandbox.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        )

        def refuse(route):
            troubles.append(route.request.url)
            route.abort()

        def note(message):
            # Chromium's own remarks are about drawing without a graphics card.
            if message.type in ("warning", "error") and "WebGL" not in message.text:
                troubles.append(message.text)

        page = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
        page.route(lambda url: not url.startswith(address), refuse)
        page.on("console", note)
        page.on("pageerror", lambda error: troubles.append(str(error)))
        try:
            page.goto(address)
            yield page, troubles
        finally:
            browser.close()
            server.shutdown()
