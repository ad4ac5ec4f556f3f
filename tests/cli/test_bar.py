import io
import os
import select
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from motiondb_cli import bar

# A command whose one step never ends.
STALLING = """
import signal, sys, time
from motiondb.errors import warn
from motiondb.progress import tell
from motiondb_cli import app, main

def stall(*_, **__):
    warn("a doubt.")
    tell("Stalling", 0, 4)
    tell("Stalling", 1, 4)
    for _ in range(1200):
        time.sleep(0.1)

app.program().commands["demo"].callback = stall
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def drawn(monkeypatch):
    """Tells a bar of something at a given second, and gives what it then draws."""
    monkeypatch.setenv("TERM", "xterm")
    screen, clock = Terminal(), SimpleNamespace()
    monkeypatch.setattr(bar, "time", clock)
    own = bar.Bar(screen)

    def draw(second, *told):
        clock.monotonic, start = lambda: second, screen.tell()
        if told:
            own(*told)
        own.draw()
        return screen.getvalue()[start:]

    yield draw
    own.hide()


def test_a_bar_appears_late_and_times_each_stage_afresh(drawn):
    assert drawn(0, "Reading", 0, 100) + drawn(0.4, "Reading", 4, 100) == ""
    assert "0:01:31 left" in drawn(10, "Reading", 10, 100)
    drawn(20, "Writing", 0, 10)
    assert "0:00:06 left" in drawn(25, "Writing", 5, 10)
    drawn(30, "Writing", 10, 10)
    assert drawn(31) == ""


def test_a_slow_start_is_forgotten(drawn):
    for second, done in ((0, 0), (60, 1), (71, 12)):
        last = drawn(second, "Jobs", done, 42)
    assert "0:00:31 left" in last


def test_short_steps_within_a_long_one_do_not_take_its_bar(drawn):
    for second in range(3):
        drawn(second, "Clips", second, 9)
        last = drawn(second, "Frames", 1, 2)
    assert "Clips" in last and "Frames" not in last


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_any_command_shows_its_bar_below_its_warnings_and_stops_on_ctrl_c():
    ours, theirs = os.openpty()
    line, env = [sys.executable, "-c", STALLING, "demo"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=theirs, env=env) as process:
        try:
            shown = b""
            while b" left" not in shown:
                assert select.select([ours], [], [], 60)[0], shown
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[0], process.returncode) == (b"", 130)
            shown += os.read(ours, 2**16)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert shown.startswith(b"warning: a doubt.\r\n")
    assert b"Stalling" in shown and b"Traceback" not in shown
