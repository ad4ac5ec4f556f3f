from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.bind_pose import bind_pose
from motiondb.motion.root_motion import with_root_motion
from motiondb.motion.space import Space
from motiondb_datasets import gait
from support import assert_same_places, assert_same_rotations, elsewhere, under_root

CURVE = elsewhere(gait(speed=1.2, turn_rate=0.5).motion)
Z_UP = replace(CURVE, skeleton=replace(CURVE.skeleton, space=Space(0.01, "z")))
RIGS = {
    "plain": CURVE,
    "z up": Z_UP,
    "with a root": under_root(CURVE, rot.about([1, 0, 0], np.pi / 2)),
}


@pytest.mark.parametrize("motion", RIGS.values(), ids=RIGS)
def test_baking_moves_one_root_bone_on_the_floor_and_leaves_the_body(motion, tmp_path):
    motiondb.save(motion, tmp_path / "o.npz", root_motion="bake")
    baked = motiondb.load(tmp_path / "o.npz")
    assert len(baked.skeleton) == len(CURVE.skeleton) + 1
    np.testing.assert_allclose(baked.world_positions[:, 1:], CURVE.world_positions, atol=1e-9)
    root, pelvis = baked.world_positions[:, 0], baked.world_positions[:, 1]
    assert np.abs(root[:, 1]).max() < 1e-9
    assert np.abs(root - pelvis)[:, ::2].max() < 0.06
    turned = ground.yaws(baked.world_rotations[[60], 0], baked.world_rotations[[180], 0])
    assert turned[0] == pytest.approx(1.0, abs=0.03)
    assert_same_places(with_root_motion(baked, "bake"), baked)


@pytest.mark.parametrize("motion", RIGS.values(), ids=RIGS)
def test_removed_travel_can_be_put_back_from_the_labels(motion):
    still = with_root_motion(motion, "remove")
    assert np.abs(still.world_positions[:, still.skeleton.pelvis, ::2]).max() < 0.06
    assert np.abs(ground.find_track(still)[:, 2]).max() < 0.1
    carried = [still.skeleton.pelvis]
    assert_same_places(ground.placed(still, still.labels.trajectory, 0, carried), motion)
    assert 0.4 < np.mean([*still.labels.contacts.values()]) < 0.7


def test_a_baked_root_is_taken_back_to_the_origin():
    still = with_root_motion(with_root_motion(CURVE, "bake").with_labels(None), "remove")
    assert np.abs(still.world_positions[:, 0]).max() < 1e-9
    assert_same_rotations(still.rotations[:, 0], rot.IDENTITY)


def test_clips_of_one_skeleton_are_bound_in_one_pose_that_stands_on_the_floor():
    walk, run = (bind_pose(motion) for motion in (CURVE, gait(speed=3).motion))
    assert_same_places(walk, run)
    toe, head = walk.world_positions[0, walk.skeleton.having("left_toe", "head")]
    assert (toe[0] > 0, toe[1], toe[2] > 0) == (True, pytest.approx(0.03, abs=0.003), True)
    assert np.abs(head[::2]).max() < 0.1


def test_an_unknown_mode_is_refused():
    with pytest.raises(motiondb.MotiondbError, match="Did you mean 'bake'"):
        with_root_motion(CURVE, "baked")
