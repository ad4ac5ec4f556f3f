import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ImageGrab

import motiondb
from motiondb.motion import ground
from motiondb.render.live.commands import RUN, WALK, command_of
from motiondb.render.live.drivers import BlendDriver, MatchDriver, root_of
from motiondb.render.live.recording import Recorder
from motiondb.render.live.window import Input, Window
from motiondb_cli import main


@pytest.fixture(scope="module")
def display(needs, opengl):
    tools = shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("glfw")
    needs(tools, "a live window is tested with Xvfb, xdotool and glfw")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "960x540x24"]
    command.append("-noreset")  # or it restarts when xdotool leaves, and refuses the game just then
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def until(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.mark.parametrize("command", ["match", "blend"])
def test_real_keys_steer_the_character_and_record_it(display, db, tmp_path, command):
    env = {**os.environ, "DISPLAY": display, "WAYLAND_DISPLAY": "", "XDG_SESSION_TYPE": "x11"}
    (tmp_path / "take.bvh").write_text("an earlier take")

    def xdotool(words):
        done = subprocess.run(["xdotool", *words.split()], env=env, capture_output=True, text=True)
        return done.stdout.strip()

    def screen():
        return np.array(ImageGrab.grab(xdisplay=display), int)

    def recorded(tenths):
        """Waits by the recording's own clock, which a busy machine slows."""
        for _ in range(tenths):
            clock = screen()[:50, -150:]
            until(lambda clock=clock: (screen()[:50, -150:] != clock).any())
            time.sleep(0.05)

    line = [sys.executable, "-m", "motiondb_cli", command, db.path, "--live", "-o", "take.bvh"]
    with subprocess.Popen(line, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as game:
        try:
            window = until(lambda: game.poll() is not None or xdotool("search --name motiondb"))
            until(lambda: game.poll() is not None or screen().std() > 10)
            xdotool(f"windowfocus --sync {window} key r keydown a")
            recorded(28)
            picture = screen()
            xdotool("keyup a key r key Escape")
            printed = game.communicate(timeout=100)[0]
        finally:
            game.kill()
    assert game.returncode == 0 and "Wrote take_2.bvh" in printed
    assert (tmp_path / "take.bvh").read_text() == "an earlier take"
    track = ground.find_track(motiondb.load(tmp_path / "take_2.bvh"))
    assert track[-1, 0] - track[0, 0] > 1.2  # to the left of a camera that looks along +Z
    assert np.degrees(track[-1, 2]) == pytest.approx(90, abs=25)
    assert (np.abs(picture - [255, 219, 76]).max(axis=-1) < 12).sum() > 30  # the overlay's path
    ivory = np.nonzero(picture[120:440].min(axis=-1) > 190)
    assert ivory[1].mean() == pytest.approx(480, abs=140)


def test_with_no_display_the_error_says_so(db, needs, tmp_path):
    needs(find_spec("glfw") and find_spec("moderngl"), "glfw or moderngl is not installed")
    if sys.platform != "linux":
        pytest.skip("only Linux can be without a display")
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    line = [sys.executable, "-m", "motiondb_cli", "match", db.path, "--live"]
    env["XDG_RUNTIME_DIR"] = str(tmp_path)
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


@pytest.mark.parametrize(
    "line",
    [
        "match db.h5 --live --stick s.csv",
        "match db.h5 --stick s.csv",
        "match db.h5 -o o.bvh",
        "match db.h5 --stick s.csv -o o.bvh --actions kick",
        "blend db.h5 --live --path p.csv",
    ],
)
def test_flags_for_a_window_and_for_a_file_do_not_mix(line):
    assert main(line.split()) == 2


def test_a_gamepad_is_read_past_its_dead_zone_and_its_buttons_count_once():
    pad = SimpleNamespace(axes=[0.1, -0.1, 0, 0, -1, -1], buttons=[0] * 15)
    window = object.__new__(Window)
    window._window, window._input, window._cursor = None, Input(), 0
    window._glfw = SimpleNamespace(
        JOYSTICK_LAST=15,
        poll_events=lambda: None,
        get_cursor_pos=lambda _: (0, 0),
        get_window_size=lambda _: (9, 9),
        get_mouse_button=lambda *_: 0,
        joystick_is_gamepad=lambda number: number == 2,
        get_gamepad_state=lambda _: pad,
    )
    assert command_of(window.look(), 0.1).velocity == 0
    pad.axes, pad.buttons[1], pad.buttons[7] = [-1, 0, 1, 0, 1, 1], 1, 1
    first, second = (command_of(window.look(), 0.1) for _ in range(2))
    assert (first.velocity, first.strafing, first.turn < 0) == (pytest.approx(RUN * 1j), True, True)
    assert (first.actions, first.record, second.actions, second.record) == ((1,), True, (), False)
    assert abs(command_of(Input({"w", "right"}), 0.1).velocity) == pytest.approx(WALK)


def test_an_action_key_plays_its_action_and_a_bad_one_is_refused_at_once(db):
    driver = MatchDriver(motiondb.Matcher(db), None, ["squats"])
    assert not driver.step(0j, None, 0.1).acting
    driver.act(0)
    assert driver.step(0j, None, 0.1).acting
    with pytest.raises(motiondb.MotiondbError, match="squats"):
        MatchDriver(motiondb.Matcher(db), None, ["sqats"])


def test_a_blend_space_turns_to_the_stick_without_swinging_past_it(db):
    driver = BlendDriver(motiondb.BlendSpace(db))
    headings = np.degrees([root_of(driver.step(1.3j, None, 1 / 30))[1] for _ in range(180)])
    assert headings.max() < 98 and headings[-30:].mean() == pytest.approx(90, abs=3)


def test_a_take_that_cannot_be_written_is_kept_until_it_can(db, tmp_path):
    (tmp_path / "takes").write_text("in the way")
    recorder = Recorder(tmp_path / "takes/a.bvh", 60, motiondb.save)
    recorder.toggle()
    recorder.add(motiondb.Matcher(db).step(motiondb.Intent(), 0))
    with pytest.warns(motiondb.MotiondbWarning, match="still recording"):
        recorder.toggle()
    Path(tmp_path / "takes").unlink()
    recorder.toggle()
    assert len(motiondb.load(recorder.written[0])) == 1
