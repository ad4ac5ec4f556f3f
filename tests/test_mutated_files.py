"""Whatever is done to a valid file, using it gives a result or a MotiondbError."""

import io
import json
import re
import tracemalloc
import warnings
from contextlib import chdir, contextmanager, redirect_stderr, suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motiondb
from motiondb_cli import main
from motiondb_preprocessing import build

MOST_BYTES = 2**29
CURVES = b"time (s),speed,left_knee.angle,head.y\n0,1.25,10,\n0.5,1,30.5,1.6\n1,0.75,,1.5\n"
PATH = b"x;z;time\n0;0;0\n0;1,5;1,25\n1;2;2\n"
RIG = b'units = "cm"\nup = "y"\n\n[roles]\nchest = "Spine1"\nleft_toe = ""\n'
JOBS = b"""[defaults]
fps = 30

[[job]]
command = "stitch"
inputs = ["walk.bvh@0:40", "walk.bvh@50:90"]
window = 0.25
no-foot-planting = true
output = "a.bvh"

[[job]]
command = "curves"
inputs = "a.bvh"
columns = ["speed", "head.y"]
output = "a.csv"
"""
# No slash, so that no job can come to write outside its folder.
SCRAPS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#',-.09:;=@[]{}\xff"),
    *(text.encode() for text in ("\u201c", "\ufeff", "\xa0", "\u0663", "(s)", "x" * 300)),
    *(b"[" * 2000, b"9" * 5000),
]
WORDS = b'0 -1 1e-320 1e-9 99 1e6 1e308 1e999 nan inf true [] {} "" "." [[1]] 1979-05-27'.split()
VALUES = [
    *(0, -1, 1e-320, 1e-9, 0.001, 0.5, 99, 1e6, 1e18, -1e308, 1e308, 10**400, np.nan, np.inf),
    *(None, True, "", "x", "\0", "\ud800", "x" * 300, [], [[]], [None], [0, 0], {}, {"x": 1}),
]


@st.composite
def edited(draw, data):
    """The text with a few spans or words replaced, or cut short."""
    for _ in range(draw(st.integers(1, 3))):
        words = [word.span() for word in re.finditer(rb'"[^"\n]*"|[-\w.]+', data)]
        if words and draw(st.booleans()):
            start, stop = draw(st.sampled_from(words))
            scrap = draw(st.sampled_from(WORDS))
        else:
            start = draw(st.integers(0, len(data)))
            stop = start + draw(st.sampled_from([0, 0, 1, 1, 2, 12, len(data)]))
            scrap = draw(st.sampled_from([b"", *SCRAPS]))
        data = data[:start] + scrap + data[stop:]
    return data


@contextmanager
def result_or_refusal():
    tracemalloc.start()
    try:
        with warnings.catch_warnings(), suppress(motiondb.MotiondbError):
            warnings.simplefilter("ignore", motiondb.MotiondbWarning)
            yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
    finally:
        tracemalloc.stop()


def play(plan):
    assert np.isfinite(motiondb.stitch(plan).world_positions).all()


@pytest.fixture(scope="module")
def folder(library, tmp_path_factory):
    """Holds walk.bvh, a small db.h5, and a plan.json that has every part."""
    folder = tmp_path_factory.mktemp("mutated")
    (folder / "walk.bvh").write_bytes((library / "walk.bvh").read_bytes())
    db = motiondb.save_database(build(folder / "walk.bvh", mirror=True), folder / "db.h5")
    path = motiondb.FollowPath([(0, 0), (0, 2), (1, 3)])
    curves = motiondb.FollowCurves([0, 1], {"left_elbow.angle": [20, 30]})
    with warnings.catch_warnings(action="ignore", category=motiondb.MotiondbWarning):
        plan = motiondb.query(db, path, curves)
        play(plan)
    motiondb.save_plan(plan, folder / "plan.json")
    return folder


@pytest.fixture(scope="module")
def small(folder):
    return motiondb.open_database(folder / "db.h5")


def written(path, data):
    path.write_bytes(data)
    return path


@given(data=edited(CURVES))
def test_edited_curves_are_followed_or_refused(folder, small, data):
    with result_or_refusal():
        play(motiondb.query(small, motiondb.FollowCurves.read(written(folder / "c.csv", data))))


@given(data=edited(PATH))
def test_an_edited_path_is_walked_or_refused(folder, small, data):
    with result_or_refusal():
        play(motiondb.query(small, motiondb.FollowPath.read(written(folder / "p.csv", data))))


@given(data=edited(RIG))
def test_an_edited_rig_is_used_or_refused(folder, data):
    with result_or_refusal():
        walk = motiondb.load(folder / "walk.bvh", rig=written(folder / "rig.toml", data))
        assert np.isfinite(motiondb.stitch(walk[:40], walk[50:90]).world_positions).all()


@given(data=edited(JOBS))
def test_edited_jobs_are_run_or_refused(folder, data):
    said = io.StringIO()
    with chdir(folder), redirect_stderr(said), result_or_refusal():
        written(Path("jobs.toml"), data)
        assert main(["batch", "jobs.toml", "--jobs", "1", "--resume"]) in (0, 1)
    assert "Please report this" not in said.getvalue()


@given(data=st.data())
def test_a_plan_with_edited_text_is_played_or_refused(folder, data):
    text = data.draw(edited((folder / "plan.json").read_bytes()))
    with result_or_refusal():
        play(motiondb.load_plan(written(folder / "edited.json", text)))


def places(value, above=()):
    """The keys that lead to each value, with only the ends of a list."""
    if isinstance(value, dict | list) and value:
        for key in value if isinstance(value, dict) else sorted({0, len(value) - 1}):
            yield (*above, key)
            yield from places(value[key], (*above, key))


@given(data=st.data())
def test_a_plan_with_any_value_anywhere_is_played_or_refused(folder, data):
    plan = json.loads((folder / "plan.json").read_text())
    *above, key = data.draw(st.sampled_from(list(places(plan))))
    if data.draw(st.integers(0, 9)) == 9:
        del reduce(getitem, above, plan)[key]
    else:
        reduce(getitem, above, plan)[key] = data.draw(st.sampled_from(VALUES))
    with result_or_refusal():
        play(motiondb.load_plan(written(folder / "edited.json", json.dumps(plan).encode())))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.0, 2.0]", "[0.0, 1e308]", "over the limit"),
        ('"facing"', '"facing": 90, "facing"', "given twice"),
    ],
)
def test_a_plan_that_would_overflow_or_says_two_things_is_refused(folder, old, new, message):
    text = (folder / "plan.json").read_text().replace(old, new)
    with pytest.raises(motiondb.MotiondbError, match=message):
        motiondb.load_plan(written(folder / "edited.json", text.encode()))


@pytest.fixture(scope="module")
def metadata(folder):
    """Where the database's bytes are HDF5's own. Random places would mostly miss them."""
    own = np.ones((folder / "db.h5").stat().st_size, bool)

    def leave_out(_, item):
        if isinstance(item, h5py.Dataset) and (start := item.id.get_offset()):
            own[start : start + item.nbytes] = False

    with h5py.File(folder / "db.h5") as file:
        file.visititems(leave_out)
    return np.flatnonzero(own)


@given(seed=st.integers(0, 2**32), kind=st.sampled_from(["metadata", "anywhere", "zeros", "cut"]))
def test_a_damaged_database_is_refused_or_gives_the_same(folder, small, metadata, seed, kind):
    random = np.random.default_rng(seed)
    content = np.fromfile(folder / "db.h5", np.uint8)
    at = random.choice(len(content) if kind in ("anywhere", "cut") else metadata)
    if kind == "cut":
        content = content[:at]
    elif kind == "zeros":
        content[at : at + 512] = 0
    else:
        content[at] ^= random.integers(1, 256, dtype=np.uint8)
    with result_or_refusal():
        damaged = motiondb.open_database(written(folder / "damaged.h5", content.tobytes()))
        assert motiondb.query(damaged, seconds=1).pieces == motiondb.query(small, seconds=1).pieces
