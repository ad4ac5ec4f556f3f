"""Every example in the manual runs, page by page, as a reader would try it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import motiondb
from filming import filmed
from manual import PAGES, blocks
from mirror_server import mirror, takes  # noqa: F401
from motiondb.formats.fbx.blender import require_blender
from motiondb.formats.sound import Sound, write_wav
from motiondb.stage.speech import piper
from motiondb.stage.speech.recordings import read_recording
from motiondb_cli import main
from motiondb_cli.app import program

# ruff: noqa: F811

RUN = ("sh", "python", "toml", "csv", "xml")
# A console block needs a person at a window, other machines or an installation, and is only parsed.
NOT_RUN = ("console", "text", "html", "js")
TIMES = np.arange(12) / 5


class Reader:
    """Follows a page in the current folder. It has files of its own under the manual's names."""

    def __init__(self, request):
        self.fixture = request.getfixturevalue

    def follow(self, kind, block):
        if kind == "python":
            if "film(" in block:
                self.fixture("opengl")
            exec(block, {})
        elif kind == "sh":
            for line in block.splitlines():
                self.run(line)
        elif named := re.match(r"(?:#|<!--) (\w+\.(?:toml|xml))\b", block):
            Path(named[1]).write_text(block, encoding="utf-8")  # for the command that follows it
        else:
            self.use(Path(f"example.{kind}"), block)

    def use(self, file, block):
        file.write_text(block, encoding="utf-8")
        if file.suffix == ".xml":
            motiondb.Script.parse(f"<script>{block}</script>")
        elif block.startswith("start,stop,phoneme"):
            write_wav(Sound(np.zeros(16_000), 16_000), "line.wav")
            assert read_recording("line.wav", file).words
        elif file.suffix == ".csv":
            self.run("motiondb build mocap -o db.h5")
            self.run(f"motiondb query db.h5 --curves {file} -o example.bvh")
        elif "[[job]]" in block:
            self.run(f"motiondb batch {file}")
        else:
            self.run(f"motiondb convert mocap/walk.bvh --rig {file} -o example.bvh")

    def run(self, line):
        if line.startswith("printf "):
            subprocess.run(line, shell=True, check=True)
            return
        name, *words = shlex.split(line.partition(" #")[0])
        assert name == "motiondb", line
        self.find_tools(words)
        for word in words[: words.index("-o") if "-o" in words else None]:
            file = Path(word.partition("#")[0])
            if file.name in OWN_FILES and not file.exists():
                OWN_FILES[file.name](self, file)
        assert main(words) == 0, line

    def find_tools(self, words):
        if words[0] == "render" or (words[0] == "play" and words[-1].endswith((".png", ".mp4"))):
            self.fixture("opengl")
        if any(word.endswith((".mp4", ".hdr")) for word in words):
            self.fixture("av")
        if any(word.endswith(".fbx") for word in words):
            try:
                require_blender(Path(words[-1]))
            except motiondb.MotiondbError as lack:
                self.fixture("needs")(False, str(lack))
        if words[0] == "studio":
            self.fixture("needs")(find_spec("viser"), "viser is not installed")
            self.fixture("monkeypatch").setattr(
                "motiondb_cli.studio.studio.Studio.run", lambda _: None
            )

    def character(self, file):
        motiondb.save(self.fixture("clips")["run"].motion[:30], "Run.glb")  # names its clip
        Path("Run.glb").rename(file)

    def clicks(self, file):
        motiondb.save_keypoints(filmed(self.fixture("clips")["squats"].motion, TIMES), file)

    def openpose(self, folder):
        folder.mkdir()
        points = filmed(self.fixture("clips")["squats"].motion, np.arange(25) / 25).points
        for frame, limbs in enumerate(points):
            landmarks = np.zeros((25, 3))
            landmarks[[12, 13, 14, 5, 6, 7, 9, 10, 11, 2, 3, 4]] = np.c_[limbs, np.ones(12)]
            people = {"people": [{"pose_keypoints_2d": landmarks.ravel().tolist()}]}
            (folder / f"shot_{frame:012}_keypoints.json").write_text(json.dumps(people))

    def photograph(self, file):
        Image.linear_gradient("L").resize((160, 90)).convert("RGB").save(file)

    def video(self, file):
        av = self.fixture("av")
        with av.open(file, "w") as movie:
            stream = movie.add_stream("libx264", 5, width=160, height=90)
            for _ in range(25):
                movie.mux(
                    stream.encode(av.VideoFrame.from_ndarray(np.full((90, 160, 3), 99, "u1")))
                )
            movie.mux(stream.encode(None))

    def panorama(self, file):
        pixels = np.tile(np.array([128, 128, 128, 127], "u1"), (32, 64, 1)).tobytes()
        file.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + pixels)


OWN_FILES = {
    "hero.glb": Reader.character,
    "clicks.csv": Reader.clicks,
    "openpose_frames": Reader.openpose,
    "yard.jpg": Reader.photograph,
    "yard.mp4": Reader.video,
    "squats.mp4": Reader.video,
    "yard.hdr": Reader.panorama,
}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(kind in RUN for kind, _ in blocks(p))], ids=lambda p: p.name
)
def test_the_examples_run(page, library, mirror, monkeypatch, request):
    monkeypatch.setattr(piper, "USUAL_VOICE", "silent")  # the voices have tests of their own
    for name in ("014/14_01", "005/05_03", "005/05_04"):
        mirror.files[f"data/{name}.bvh"] = mirror.files["data/016/16_01.bvh"]
    shutil.copytree(library, "mocap", copy_function=os.link)  # outputs replace a link, not its file
    reader = Reader(request)
    for kind, block in blocks(page):
        if kind in RUN:
            reader.follow(kind, block)


def test_each_block_says_what_it_is():
    assert {kind for page in PAGES for kind, _ in blocks(page)} <= {*RUN, *NOT_RUN}


def test_the_commands_that_cannot_run_here_are_understood():
    consoles = "".join(block for page in PAGES for kind, block in blocks(page) if kind == "console")
    lines = re.findall(r"\$ +motiondb (.*)", consoles)
    assert lines
    for line in lines:
        command, words = program(), shlex.split(line.partition(" #")[0])
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("motiondb", words)
