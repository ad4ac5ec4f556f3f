import re
import shutil

import numpy as np
import pytest

import motiondb
from motiondb.database.coverage import holes, lacking
from motiondb_preprocessing import build


def steady(left, forward, turn, frames=60):
    return np.tile([left, forward, turn], (frames, 1)).astype(float)


def only(db, *names):
    return np.isin(db.clip_numbers, [n for n, c in enumerate(db.clips) if c.label in names])


def figures(words):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", words)]


@pytest.mark.parametrize("name", ["walk", "run_tight_left", "start", "stop_run", "idle"])
def test_a_captured_pace_is_not_lacking(db, name):
    clip = db.clip(name)
    assert lacking(db, db.pace[clip.start : clip.stop]) is None


@pytest.mark.parametrize(
    ("pace", "words"),
    [
        ((0, -1, 0), "no walking backwards"),
        ((1, 0, 0), "no stepping sideways to the left"),
        ((-1, 0, 0), "no stepping sideways to the right"),
        ((0, 9, 0), "nothing faster than 4 m/s"),
    ],
)
def test_a_way_or_a_speed_that_was_never_captured_is_named(db, pace, words):
    assert lacking(db, steady(*pace)) == words


def test_the_tightest_turn_that_is_told_is_the_captures_own(db):
    words = lacking(db, steady(0, 3, 3))
    assert re.fullmatch(r"no left turn tighter than [\d.]+ m above 2.2 m/s", words)
    radius, speed = figures(words)
    fast = db.speeds > speed
    # It must last a stride, so it is a little wider than the tightest instant.
    assert 1 < radius * (db.pace[fast, 2] / db.speeds[fast]).max() < 1.4
    assert lacking(db, steady(0, 3, 3 / (radius + 0.1))) is None
    assert lacking(db, steady(0, 3, -3)) == words.replace("left", "right")


@pytest.mark.parametrize(
    ("names", "pace", "words"),
    [
        (["walk"], (0, 0, 0), "no standing still"),
        (["idle"], (0, 0, 1.5), "no turn on the spot"),
        (["idle"], (0, 1, 0), "no travelling at all"),
        ([], (0, 1, 0), "no travelling at all"),
        (["walk_tight_left"], (0, 1.1, -1), "no right turn above 0.8 m/s"),
    ],
)
def test_only_the_allowed_frames_count(db, names, pace, words):
    assert lacking(db, steady(*pace), allowed=only(db, *names)) == words


def test_a_start_and_a_stop_must_each_be_captured(db):
    start = db.pace[db.clip("start").start : db.clip("start").stop] * [0, 1, 0]
    assert lacking(db, start, allowed=only(db, "idle", "stop")) == "no start from standing"
    assert lacking(db, start[::-1], allowed=only(db, "start")) == "no coming to a stop"


def test_tempo_stretches_the_speeds_but_not_the_figure(db):
    assert lacking(db, steady(0, 4.8, 0)) is None
    assert lacking(db, steady(0, 4.8, 0), tempo=(0.9, 1.1)) == "nothing faster than 4 m/s"


def test_free_rows_ask_for_nothing_and_a_wrong_shape_is_refused(db):
    assert lacking(db, steady(0, np.nan, 0)) is None
    assert lacking(db, steady(0, -1, 0, frames=1)) == "no walking backwards"
    with pytest.raises(motiondb.MotiondbError, match=r"Give \(frames, 3\)"):
        lacking(db, np.zeros(3))


def test_holes_are_what_a_small_library_leaves_out(db, library, tmp_path):
    for name in ("walk", "run_fast"):
        shutil.copy(library / f"{name}.bvh", tmp_path)
    found = holes(build(tmp_path))
    assert {"no standing still", "no start from standing", "no turn on the spot"} <= {*found}
    assert any(words.startswith("no left turn") for words in found)
    (gap,) = (figures(words) for words in found if words.startswith("nothing between"))
    assert 1 < gap[0] < 1.6 < 3 < gap[1] <= 4
    assert holes(db) == [
        "no stepping sideways to the left",
        "no walking backwards",
        "no stepping sideways to the right",
        "nothing faster than 4 m/s",
    ]
