import math

import numpy as np
import pytest

import motiondb
from motiondb import Intent, Matcher, MotiondbError
from motiondb.motion import rotations as rot
from steering import DT


def test_a_crowd_is_its_characters_each_alone_on_any_number_of_threads(db):
    rng, count = np.random.default_rng(0), 100
    starts, tags = rng.uniform(-9, 9, (count, 2)), [None, "walk", "run", ""] * 25
    crowds = [motiondb.Crowd(db, starts, facings=40, threads=threads) for threads in (1, 2)]
    first = Matcher(db, place=starts[0], facing=40)
    for turn in range(4):
        sticks, action = rng.normal(size=(count, 2)), "twists" * (turn == 2)
        for _ in range(30):
            one, two = (
                c.step(sticks, 1 / 30, tags=tags, actions=[action, None] * 50) for c in crowds
            )
            alone = first.step(Intent(sticks[0], action=action), 1 / 30)
    np.testing.assert_array_equal(one.world_positions, two.world_positions)
    np.testing.assert_array_equal(one[0].world_positions, alone.world_positions)
    assert one.rotations.shape == (count, len(db.skeleton), 4) and one.place.shape == (count, 2)
    assert one.acting.tolist() == [True, False] * 50
    assert crowds[0].save_state() == crowds[1].save_state()


def test_a_crowd_is_out_of_step_and_spreads_its_searches(db):
    crowd = motiondb.Crowd(db, np.zeros((60, 2)))
    assert len(set(crowd.step((0, 0), 0).frame)) > 50
    crowd.step((0, 1.2), 2)
    poses = [crowd.step((0, 1.2), DT) for _ in range(12)]
    assert np.diff([pose._minds["searches"].sum() for pose in poses]).max() <= 16
    together = []
    for variety in (0, 1):
        pose = motiondb.Crowd(db, np.zeros((60, 2)), variety=variety).step((0, 1.2), 8)
        feet = pose.world_positions[:, db.skeleton.having("left_knee", "left_ankle", "right_knee")]
        feet = (feet - pose.world_positions[:, :1]).reshape(60, -1)
        together.append((rot.length(feet[:, None] - feet) < 0.05).mean())
        assert np.abs(pose.velocity - (0, 1.2)).max() < 0.15
    assert together[1] < 0.08 and together[1] < together[0] / 2


def test_a_crowd_refuses_arrays_that_do_not_fit(db):
    crowd = motiondb.Crowd(db, np.zeros((3, 2)))
    for call in (
        lambda: crowd.step(np.zeros((2, 2)), DT),
        lambda: crowd.step([0, math.nan], DT),
        lambda: crowd.step([0, 1], DT, tags=["walk"]),
        lambda: crowd.step([0, 1], DT, facings=[0, 1]),
        lambda: crowd.explain(3),
        lambda: motiondb.Crowd(db, 5),
    ):
        with pytest.raises(MotiondbError):
            call()
