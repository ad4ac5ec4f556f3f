import numpy as np
import pytest

from motiondb.motion import contacts, ground
from motiondb.motion import rotations as rot
from motiondb.motion.levelling import levelled
from motiondb.motion.take import Take
from motiondb_datasets import gait
from support import assert_same_places, elsewhere, under_root


def test_a_take_gives_its_motion_back(clips):
    motion = under_root(clips["walk"].motion, rot.about([1, 0, 0], 1.0))
    placed = Take.of(motion).placed()
    assert_same_places(placed, motion)
    np.testing.assert_array_equal(placed.rotations[:, 0], motion.rotations[:, 0])


def test_poses_and_steps_do_not_depend_on_where_the_motion_stands(clips):
    here, there = (
        Take.of(m) for m in (clips["run"].motion, elsewhere(clips["run"].motion, 2, (5, 1, 3)))
    )
    assert_same_places(here.poses, there.poses)
    np.testing.assert_allclose(ground.steps_of(here.track), ground.steps_of(there.track), atol=1e-9)
    assert there.floor == pytest.approx(here.floor + 1)


def test_steps_integrate_to_their_track():
    track = np.random.default_rng(0).normal(size=(30, 3)).cumsum(axis=0)
    np.testing.assert_allclose(
        ground.integrate(ground.steps_of(track), track[0]), track, atol=1e-12
    )


def test_the_root_has_the_generated_speed_and_turn_rate():
    take = Take.of(gait(speed=1.4, turn_rate=0.5, seconds=6).motion)
    left, forward, turn = ground.velocities(take.track, 60)[60:-60].mean(axis=0)
    assert (left, forward, turn) == pytest.approx((0, 1.4, 0.5), abs=0.05)


@pytest.mark.parametrize("name", ["walk", "run", "stop", "jumping_jacks"])
@pytest.mark.parametrize("rate", [1, 2])
def test_contacts_are_found_where_the_feet_rest_and_not_where_they_swing(clips, name, rate):
    motion, resting = clips[name].motion[::rate], clips[name].contacts[::rate]
    found = contacts.find_contacts(motion)
    feet = motion.world_positions[:, contacts.foot_joints(motion.skeleton)]
    swinging = rot.length(np.gradient(feet, axis=0)) * motion.fps > 1.5
    assert (found[resting] > 0.5).mean() > 0.85
    assert found[swinging].max() < 0.5


def test_the_floor_is_found(clips):
    assert contacts.find_floor(elsewhere(clips["walk"].motion, 0, (0, -2, 0))) == pytest.approx(
        -2, abs=0.015
    )


@pytest.mark.parametrize(("slope", "left"), [(0.015, 0), (0.1, 0.1)])
def test_a_tilted_floor_is_levelled_and_a_ramp_is_not(clips, slope, left):
    tilted = ground.moved(clips["walk"].motion, rot.about([1, 0, 0], -slope), np.zeros(3), [0])
    _, y, z = levelled(tilted).world_positions[:, 0].T
    assert np.polyfit(z, y, 1)[0] == pytest.approx(left, abs=0.002)
