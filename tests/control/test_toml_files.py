"""A keys file and a layers file are read by the same rules."""

import re

import pytest

import motiondb
from motiondb import MotiondbError, read_keys, read_layers

HUGE = "9" * 400
BASE = 'base = "walk.bvh@0:30"\n'


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (
            read_keys,
            "[[keep_out]]\ncentre = [0, 0]\ncenter = [1, 1]",
            ":1: 'centre' is given twice",
        ),
        (read_keys, '# A note\nban = ["walk", 5]', ":2: the clip of ban 2 is 5"),
        (read_keys, "[[key]]\nspeed = 1\n[[avoid]]", ":3: no table 'avoid'"),
        (read_layers, BASE + "[[look]]\nfade = 1\nfade_seconds = 2", ":2: 'fade' is given twice"),
        (read_layers, BASE + "slack = 1\nslack_degrees = 2", ": 'slack' is given twice"),
        (read_layers, "base = []", ": there is no base"),
        (read_layers, f"{BASE}seconds = {HUGE}", ":2: the seconds of the file is 999"),
        (read_layers, f"{BASE}[[look]]\ntarget = [{HUGE}, 0, 0]", ":2: the target is [999"),
        (
            read_layers,
            f"[[layer]]\nclip = 'walk.bvh'\nweight = [[0, {HUGE}]]\n[base]\nclip = 'walk.bvh'",
            ":1: the weight is",
        ),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:30],
)
def test_a_mistake_is_refused_with_its_file_and_line(clips, tmp_path, read, text, message):
    motiondb.save(clips["walk"].motion[:40], tmp_path / "walk.bvh")
    (path := tmp_path / "f.toml").write_text(text)
    with pytest.raises(MotiondbError, match=re.escape(f"f.toml{message}")):
        read(path)


def test_tables_under_two_spellings_are_all_kept(tmp_path):
    (file := tmp_path / "keys.toml").write_text("[[key]]\nspeed = 1\n[[keys]]\nspeed = 2\n")
    assert [key.speed for key in read_keys(file)] == [1, 2]
