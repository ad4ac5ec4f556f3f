import numpy as np
import pytest

from motiondb import (
    Ban,
    FollowCurves,
    FollowPath,
    KeepOut,
    Key,
    MotiondbError,
    MotiondbWarning,
    Prefer,
    Tags,
    Tempo,
    bridge,
    query,
    takes,
)
from motiondb_preprocessing import build

POINTS = [(0, 0), (0, 3), (3, 3)]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: FollowPath([(0, 0), (1,)]), "the path's points cannot be"),
        (lambda _: FollowPath("route.csv"), "the path's points cannot be"),
        (lambda _: FollowPath(POINTS, speed="fast"), "Give a number"),
        (lambda _: FollowPath(POINTS, facings="left"), "the path's facings cannot be"),
        (lambda _: FollowPath(POINTS, tags="run"), "tags do not match its points"),
        (lambda _: FollowCurves([0, 1], {"speed": ["a", 1]}), "the values of speed"),
        (lambda _: FollowCurves([0, 1], [1, 2]), "there are no curves"),
        (lambda _: FollowCurves.of("walk.bvh"), "Read one with load"),
        (lambda _: KeepOut("table"), "an obstacle's points"),
        (lambda _: KeepOut(np.zeros((0, 2))), "two numbers each"),
        (lambda _: Tags(["walk"]), "Give an expression"),
        (lambda _: Tags("walk", times=3), "a later stop"),
        (lambda _: Ban(3), "Name a clip"),
        (lambda _: Prefer(3), "Name a clip"),
        (lambda _: Tempo("slow", 2), "Give a number"),
        (lambda _: Key(place=("a", 1)), "the place of a key"),
        (lambda _: Key(facing="left"), "the facing of a key"),
        (lambda _: Key(pose=3), "cannot play 3"),
        (lambda db: query(db, seconds="2"), "Give a number"),
        (lambda db: takes(db, count=2.5, seconds=1), "a whole number"),
        (lambda db: bridge(db), "nothing to bridge"),
        (lambda _: bridge("db.h5", "a.bvh", "b.bvh"), "open_database"),
        (lambda db: query(db, Key(pose="x" * 5000)), "there is no file"),
        (lambda _: build("x" * 5000), "no such file or folder"),
        (lambda _: build("mocap", update="db.h5"), "open_database"),
        (lambda db: build("mocap", skeleton=db.skeleton), "Give a path"),
        (lambda _: build("mocap", progress=True), "Give a function"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_with_a_remedy(db, call, words):
    with pytest.raises(MotiondbError, match=words):
        call(db)


def test_arrays_serve_where_tuples_do(db):
    assert Tags("walk", times=np.array([1, 2])).range == (1, 2)
    (beat,) = Key(time=np.array([1, 2]), place=np.array([0, 1])).demands(db).beats
    assert (beat.times, beat.at_end) == ((1, 2), False)
    (stretch,) = FollowPath(POINTS, tags=np.array(["run", "run", ""])).tags
    assert stretch.expression == "run"


def test_a_lone_column_is_not_taken_for_its_letters(db):
    (target,) = FollowCurves.of(db.poses(slice(0, 9)), columns="speed").targets
    assert target.channel == "speed"


@pytest.mark.parametrize(
    "keys", [[Key(time=2, along=2), Key(time=2, along=4)], [Key(time=0, along=3)]]
)
def test_two_places_along_the_path_at_one_time_are_refused(db, keys):
    with pytest.raises(MotiondbError, match="different metres along the path"):
        query(db, FollowPath(POINTS), *keys)


def test_a_bad_setting_is_not_blamed_on_the_file(tmp_path):
    (path := tmp_path / "route.csv").write_text("x,z\n0,0\n0,3\n")
    with pytest.raises(MotiondbError, match=r"^standing is 'sometimes'"):
        FollowPath.read(path, standing="sometimes")


def test_a_tolerance_that_covers_no_figure_is_warned_of(db):
    with pytest.warns(MotiondbWarning, match="nothing is measured in degrees"):
        query(db, FollowPath(POINTS[:2]), tolerance="5deg")


def test_numbers_may_come_as_text_and_an_empty_range_is_none(db):
    as_text = [[str(value) for value in point] for point in POINTS[:2]]
    plain = query(db, FollowPath(POINTS[:2]), Tags("walk"))
    assert query(db, FollowPath(as_text), Tags("walk", times=(), along=())).pieces == plain.pieces
