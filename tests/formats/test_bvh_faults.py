"""Broken files give a warning or an error that says where, and nothing else."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import MotiondbError, MotiondbWarning
from motiondb.formats.bvh_header import MAX_JOINTS, read_header
from motiondb.formats.motion_files import parse
from motiondb.motion.rig import Rig
from support import assert_same_rotations

HEADER = """\
HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Chest
  {
    OFFSET 0 0.4 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 0.3 0
    }
  }
}
MOTION
Frames: 8
Frame Time: 0.04
"""
ROWS = "".join(f"{frame}.5 0.9 -0.25 10.125 -20.5 30 4{frame}.75 5 -6.5\n" for frame in range(8))
GOOD = HEADER + ROWS


def read(text, fps=None, name="take.bvh"):
    data = text if isinstance(text, bytes) else text.encode()
    return parse(data, Path(name), Rig(), fps)[0]


@pytest.mark.parametrize("claim", ["0", "3", "7", "9", "9" * 17, "9" * 30, "-8", "many", ""])
def test_a_wrong_frame_count_warns_and_every_row_is_used(claim):
    with pytest.warns(MotiondbWarning, match=r"take\.bvh: the header gives .* there are 8 rows"):
        motion = read(GOOD.replace("Frames: 8", f"Frames: {claim}"))
    np.testing.assert_array_equal(motion.translations, read(GOOD).translations)


@pytest.mark.parametrize("ending", ["7.5", "7.5 0.9 ", "7.5 0.9 -", "7.5 1e-", "7.5 0.9\r\n\r\n"])
def test_a_last_row_that_is_cut_short_warns_and_is_dropped(ending):
    with pytest.warns(MotiondbWarning, match=r"take\.bvh:\d+: the last row is cut short"):
        assert len(read(GOOD[: GOOD.rindex("7.5 0.9")] + ending)) == 7


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ("42.75 5", "42.75", 21, "the row has 8 numbers but the hierarchy has 9 channels"),
        ("42.75 5", "42.75 5 5", 21, "the row has 10 numbers"),
        ("47.75 5", "47.75 5 5", 26, "the row has 10 numbers"),
        ("46.75 5 -6.5\n7.5 0.9 -0.25 10.125 -20.5 30 47.75 5 -6.5", "\n7", 25, "the row has 6"),
        ("41.75", "oops", 20, "'oops' in column 7 is no number"),
        ("41.75", "NaN0", 20, "'NaN0' in column 7 is no number"),
        ("41.75", "-1.#INK", 20, "'-1.#INK' in column 7 is no number"),
        ("47.75", "1e99", 26, "'1e99' in column 7 is no number"),
        ("47.75 5 -6.5", "47.75 5 1e99", 26, "'1e99' in column 9 is no number"),
        ("CHANNELS 3", "CHANNELS 4", 9, "CHANNELS says '4' but lists 3"),
        ("CHANNELS 6", "CHANNELS 3", 5, "CHANNELS says '3' but lists 6"),
        ("3 Zrotation", "3 Wrotation", 9, "'wrotation' is no BVH channel"),
        ("0 0.4 0", "0 0.4", 8, "OFFSET needs three numbers"),
        ("JOINT", "JIONT", 6, "'JIONT' is no BVH keyword"),
        ("}\nMOTION", "MOTION", 15, "a '}' is missing"),
        ("}\nMOTION", "}}\nMOTION", 15, "this '}' closes nothing"),
        ("Time: 0.04", "Time: 0", 18, "gives no frame rate"),
        ("Time: 0.04", "Time: -0.04", 18, "gives no frame rate"),
        ("Time: 0.04", "Time:", 18, "gives no frame rate"),
        ("Frame Time: 0.04\n", "", 16, "there is no 'Frame Time:'"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(good, bad, line, cause, line_end):
    for name in ("one.bvh", "two.bvh"):  # what is remembered of one file must not name it again
        with pytest.raises(MotiondbError) as raised:
            read(GOOD.replace(good, bad).replace("\n", line_end), name=name)
        assert str(raised.value).startswith(f"{name}:{line}: ")
        assert cause in str(raised.value)


def with_gaps(cells, word="nan", text=GOOD):
    """The motion and the detection, with `word` at each (frame, column)."""
    rows = [row.split() for row in text[len(HEADER) :].splitlines()]
    for frame, column in cells:
        rows[frame][column] = word
    data = HEADER + "\n".join(map(" ".join, rows))
    return parse(data.encode(), Path("take.bvh"), Rig(), None)


@pytest.mark.parametrize(
    "word",
    [
        "nan",
        "NaN",
        "-nan",
        "-nan(ind)",
        "1.#QNAN",
        "1.#QNAN0",
        "-1.#IND00",
        "-1,#IND",
        "inf",
        "-Infinity",
    ],
)
def test_a_dropout_is_interpolated_with_one_warning(word):
    with pytest.warns(MotiondbWarning, match=r"take\.bvh: .* frames 1-3, 5 ") as caught:
        motion, found = with_gaps([(1, 0), (2, 0), (2, 7), (3, 6), (5, 8)], word)
    assert (len(caught), found.missing) == (1, ((1, 4), (5, 6)))
    assert_same_rotations(motion.rotations, read(GOOD).rotations)
    np.testing.assert_allclose(motion.translations, read(GOOD).translations)


def test_a_dropout_at_either_end_holds_the_nearest_good_frame():
    with pytest.warns(MotiondbWarning):
        motion, found = with_gaps([(frame, column) for frame in (0, 1, 7) for column in range(9)])
    held = read(GOOD).at([2, 2, 2, 3, 4, 5, 6, 6])
    assert found.missing == ((0, 2), (7, 8))
    assert_same_rotations(motion.rotations, held.rotations)
    np.testing.assert_allclose(motion.translations, held.translations)


def test_a_dropout_turns_the_short_way_at_an_even_pace():
    angles = (120, 150, 180, -150, -120, -90, -60, -30)
    text = HEADER + "".join(f"0 0.9 0 {angle} 0 0 0 0 0\n" for angle in angles)
    with pytest.warns(MotiondbWarning):
        motion, _ = with_gaps([(frame, 3) for frame in range(1, 5)], text=text)
    assert_same_rotations(motion.rotations, read(text).rotations)


@pytest.mark.parametrize(("column", "what"), [(1, "motion of 'Hips'"), (7, "motion of 'Chest'")])
def test_a_channel_that_is_never_good_is_refused(column, what):
    with pytest.raises(MotiondbError, match=rf"take\.bvh:19: the {what}.* every row\. Give"):
        with_gaps([(frame, column) for frame in range(8)])


def test_a_clean_file_has_nothing_missing():
    assert with_gaps([])[1].missing == ()


def test_a_given_rate_rescues_a_zero_frame_time():
    assert read(GOOD.replace("Time: 0.04", "Time: 0"), fps=50).fps == 50


def test_an_unlikely_frame_time_warns():
    with pytest.warns(MotiondbWarning, match=r"take\.bvh:18: .* unlikely"):
        read(GOOD.replace("Time: 0.04", "Time: 30"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("time,x\n0,1\n", "no BVH file"),
        ("\n" * 200_000 + "x", "no BVH file"),
        (HEADER, "no frames"),
        (HEADER[: HEADER.index("  JOINT")], "ends before its MOTION"),
    ],
    ids=["empty", "a table", "blank lines", "no rows", "half a hierarchy"],
)
def test_a_file_with_no_motion_is_refused(text, cause):
    with pytest.raises(MotiondbError, match=cause):
        read(text)


def chain(joints, frames):
    opened = "HIERARCHY\nROOT a {\nCHANNELS 1 Xposition\n" + "JOINT b {\n" * (joints - 1)
    return (
        opened + "}" * joints + f"\nMOTION\nFrames: {frames}\nFrame Time: 0.04\n" + "0\n" * frames
    )


@pytest.mark.parametrize(
    ("joints", "frames", "cause"),
    [(MAX_JOINTS + 1, 1, "more than 4096 joints"), (MAX_JOINTS, 40_000, "over 32768 frames")],
)
def test_a_file_past_a_limit_is_refused_before_it_takes_memory(joints, frames, cause):
    tracemalloc.start()
    try:
        with pytest.raises(MotiondbError, match=cause):
            read(chain(joints, frames))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_deepest_skeleton_that_is_allowed_is_read_and_written(tmp_path):
    path = tmp_path / "deep.bvh"
    skeleton = read_header(chain(MAX_JOINTS, 1).encode(), path).skeleton
    rest = np.tile([0, 0, 0, 1], (1, MAX_JOINTS, 1))
    motiondb.save(motiondb.Motion(skeleton, rest, skeleton.offsets[None], 25), path)
    assert read_header(path.read_bytes(), path).skeleton.same_joints(skeleton)


WORDS = [
    *sorted(set(GOOD.encode().split())),
    b"\n",
    b"\r",
    b" ",
    b"\0",
    b"e29",
    b" nan ",
    b"e-320",
    b"9" * 25,
]
edits = st.tuples(
    st.sampled_from(range(len(GOOD))),
    st.sampled_from([0, 0, 1, 1, 2, 9, 60, len(GOOD)]),
    st.sampled_from(WORDS) | st.binary(max_size=3),
)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
@settings(max_examples=600)
@given(st.lists(edits, min_size=1, max_size=3))
def test_any_damage_gives_a_finite_motion_or_a_one_line_error(changes):
    data = GOOD.encode()
    for at, dropped, added in changes:
        data = data[:at] + added + data[at + dropped :]
    try:
        motion = read(data)
    except MotiondbError as error:
        assert str(error).startswith("take.bvh:")
        assert "\n" not in str(error)
    else:
        assert np.isfinite(motion.world_positions).all()
