"""FBX where no real Blender is needed: finding it, its failures, and files that are refused."""

import os
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb.errors import MotiondbError
from motiondb.formats.fbx import blender
from motiondb.formats.fbx.records import MAGIC, Record, RecordTree
from motiondb.formats.fbx.scene import TICKS, Scene
from motiondb.formats.fbx.takes import CUBIC, LINEAR, STEP, FbxTake, add_takes, read_takes

FILE = Path("a.fbx")


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes the only Blender there is, from lines of shell."""
    if os.name != "posix":
        pytest.skip("the stand-in is a shell script")
    monkeypatch.delenv(blender.VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(blender, "_usual_places", lambda: ["blender"])

    def make(work="", version="4.5.1"):
        (file := tmp_path / "blender").write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && echo "Blender {version}" && exit\n'
            f"PATH=/bin:/usr/bin\n{work}\n"
        )
        file.chmod(0o755)
        return file

    return make


def test_without_blender_one_line_says_what_to_install(stand_in, library, tmp_path):
    wanted = (
        r"a\.fbx: FBX needs Blender, which was not found\. Install .* bpy.* MOTIONDB_BLENDER.*$"
    )
    with pytest.raises(MotiondbError, match=wanted):
        motiondb.save(motiondb.load(min(library.rglob("*.bvh"))), tmp_path / FILE)
    assert not list(tmp_path.iterdir())


def test_blender_is_found_on_the_path(stand_in):
    file = stand_in()
    assert blender.require_blender(FILE).program == str(file)


def test_an_old_blender_is_told_as_such(stand_in):
    stand_in(version="3.4.1")
    with pytest.raises(MotiondbError, match=r"version 3\.4, which is too old\. Install Blender 4"):
        blender.require_blender(FILE)


def test_a_wrong_variable_is_told_and_not_passed_over(stand_in, monkeypatch):
    stand_in()
    monkeypatch.setenv(blender.VARIABLE, "/no/such/python")
    with pytest.raises(MotiondbError, match="'/no/such/python', which is neither Blender nor"):
        blender.require_blender(FILE)


def test_our_python_and_the_users_add_ons_stay_out_of_blender(stand_in, monkeypatch):
    stand_in('echo "$PYTHONPATH$PYTHONHOME$BLENDER_USER_SCRIPTS:$BLENDER_USER_RESOURCES" > result')
    for name in ("PYTHONPATH", "PYTHONHOME", "BLENDER_USER_SCRIPTS", "BLENDER_USER_RESOURCES"):
        monkeypatch.setenv(name, "ours")
    leaked, _, folder = blender.convert({}, {}, FILE).decode().strip().partition(":")
    assert (leaked, Path(folder).name[:9], Path(folder).exists()) == ("", "motiondb-", False)


def test_a_crash_is_one_line_without_blenders_chatter(stand_in, capfd):
    stand_in("echo chatter; echo chatter >&2; exit 139")
    with pytest.raises(
        MotiondbError, match=r"^a\.fbx: Blender crashed \(exit code 139\)\. Check.*$"
    ):
        blender.convert({}, {}, FILE)
    assert capfd.readouterr() == ("", "")


def test_a_blender_that_hangs_is_ended(stand_in, monkeypatch):
    stand_in("exec sleep 100")
    monkeypatch.setattr(blender, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(MotiondbError, match=r"did not finish in 0\.2 s"):
        blender.convert({}, {}, FILE)


def test_ctrl_c_ends_blender_and_removes_its_folder(stand_in, tmp_path):
    note = tmp_path / "started"
    stand_in(f'echo "$$ $PWD" > "{note}.new"; mv "{note}.new" "{note}"; exec sleep 100')
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from motiondb.formats.fbx.blender import convert; convert({}, {}, 'a.fbx')"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as ours:
        while not note.exists() and ours.poll() is None:
            time.sleep(0.05)
        ours.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in ours.communicate(timeout=60)[1]
    number, folder = note.read_text().strip().split(" ", 1)
    assert not Path(folder).exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(number), 0)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n", "it is ASCII FBX"),
        (MAGIC + struct.pack("<I", 6100) + bytes(200), r"it is FBX 6\.1, which is too old"),
        (MAGIC + struct.pack("<IIIIB", 7400, 60, 1, 4, 1) + b"?" * 99, "the FBX is damaged"),
        (b"HIERARCHY\nROOT Hips", "this is no FBX file"),
    ],
    ids=["ascii", "old", "damaged", "other"],
)
def test_a_file_that_cannot_be_read_is_told_with_a_remedy(tmp_path, data, cause):
    (tmp_path / FILE).write_bytes(data)
    with pytest.raises(MotiondbError, match=rf"a\.fbx: {cause}.* Export it again as binary FBX.*$"):
        motiondb.load(tmp_path / FILE)


def test_an_animators_sparse_keys_are_followed_between_frames():
    root = Record("")
    for name in ("GlobalSettings", "Connections", "Takes"):
        root.add(name)
    root.add("Definitions").add("Count", "I", 1)
    root.add("Objects").add("Model", "LSS", 1, "Hips\0\1Model", "LimbNode")
    tree = RecordTree(root, 7400, b"")
    add_takes(Scene(tree), [FbxTake("a", 24, 1, {(1, "Lcl Translation"): np.zeros((1, 3))})], 24)
    keys = root.first("Objects").first("AnimationCurve")
    keys.children = []
    keys.add("KeyTime", "l", np.arange(4) * TICKS)
    keys.add("KeyValueFloat", "f", [0, 16, 32, 0])
    keys.add("KeyAttrFlags", "i", [CUBIC, STEP, LINEAR])
    keys.add("KeyAttrDataFloat", "f", np.zeros(12))
    keys.add("KeyAttrRefCount", "i", [1, 1, 2])
    (take,) = read_takes(Scene(tree), FILE)
    along = take.moved[1, "Lcl Translation"][::6, 0]
    assert along == pytest.approx([0, 2.5, 8, 13.5, 16, 16, 16, 16, 32, 24, 16, 8, 0])
