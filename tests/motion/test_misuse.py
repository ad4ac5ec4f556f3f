"""A value of the wrong kind gets an error with a remedy."""

import pytest

import motiondb
from motiondb.errors import suggestion
from motiondb_datasets import gait

WALK = gait(speed=1.3, seconds=1).motion


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WALK[3], r"motion\[3:4\]"),
        (lambda: WALK[[1, 2]], "use `at`"),
        (lambda: WALK.sampled(0), "frames to sample is 0"),
        (lambda: motiondb.mirror("walk.bvh"), "a file with load"),
        (lambda: motiondb.resample("walk.bvh", 30), "a file with load"),
        (lambda: motiondb.retarget(WALK, "hero.glb"), "a file with load"),
        (lambda: motiondb.save_keypoints(WALK, "a.csv"), "read_keypoints"),
        (lambda: motiondb.save_plan(WALK, "a.json"), "query or match"),
        (lambda: motiondb.save_database(WALK, "a.h5"), "with build"),
        (lambda: motiondb.load_plan("a.json", database="db.h5"), "open_database"),
    ],
)
def test_a_value_of_the_wrong_kind_is_told_what_to_use(call, message):
    with pytest.raises(motiondb.MotiondbError, match=message):
        call()


def test_a_misspelt_array_of_a_database_is_named(db):
    with pytest.raises(motiondb.MotiondbError, match="Did you mean 'track'"):
        db.read("trak", slice(1))


def test_no_empty_list_is_offered_as_a_remedy():
    assert suggestion("walk", []) == "There are none to choose from, so leave it out."
