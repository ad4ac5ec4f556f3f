from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion.ik import Limb
from motiondb.motion.skeleton import LEG
from motiondb_datasets import gait
from support import (
    assert_same_places,
    assert_same_rotations,
    random_frames,
    renamed,
    slide_cm,
    under_root,
    with_other_axes,
)

WALK = gait(speed=1.3, seconds=3)


def test_the_same_skeleton_changes_nothing(clips):
    assert_same_places(motiondb.retarget(WALK.motion, clips["run"].motion), WALK.motion)


def test_a_smaller_body_takes_shorter_steps_on_planted_feet():
    small = gait(speed=1.0, size=0.7).motion
    result = motiondb.retarget(WALK.motion, small)
    assert result.skeleton is small.skeleton
    travel = [np.ptp(motion.world_positions[:, 0, 2]) for motion in (result, WALK.motion)]
    assert travel[0] / travel[1] == pytest.approx(0.7, abs=0.01)
    assert slide_cm(result, WALK.contacts) < 1


def test_other_proportions_keep_the_feet_planted():
    bones = WALK.motion.translations.copy()
    for side in ("left", "right"):
        _, knee, ankle = WALK.motion.skeleton.limb(side, LEG)
        bones[:, knee] *= 1.2
        bones[:, ankle] *= 0.85
    result = motiondb.retarget(WALK.motion, replace(WALK.motion, translations=bones))
    assert slide_cm(result, WALK.contacts) < 3


def with_extras(motion, names, turn=0.0):
    """With a chain of joints below the left wrist, each ending turned by `turn`."""
    old, count = motion.skeleton, len(names)
    parents = [old.roles["left_wrist"], *range(len(old), len(old) + count - 1)]
    bones = np.tile([0.03, 0, 0], (count, 1))
    skeleton = replace(
        old,
        names=(*old.names, *names),
        parents=np.append(old.parents, parents),
        offsets=np.vstack([old.offsets, bones]),
        channels=(),
    )
    turns = rot.about([0, 0, 1], np.linspace(0, turn, len(motion))[:, None].repeat(count, 1))
    translations = np.hstack([motion.translations, np.tile(bones, (len(motion), 1, 1))])
    return motiondb.Motion(skeleton, np.hstack([motion.rotations, turns]), translations, motion.fps)


def test_fingers_and_props_are_carried_where_both_rigs_have_them_under_any_scheme():
    source = with_extras(WALK.motion, ["LeftHandMid1", "LeftHandMid2", "Sword"], 0.5)
    result = motiondb.retarget(
        source, with_extras(WALK.motion, ["middle_01_l", "middle_02_l", "sword"])
    )
    assert_same_rotations(result.rotations[:, -3:], source.rotations[:, -3:], 1e-6)


def test_an_undriven_joint_is_reported_unless_it_follows_another():
    onto = with_extras(WALK.motion, ["Cuff"])
    with pytest.warns(motiondb.MotiondbWarning, match="nothing to drive Cuff"):
        motiondb.retarget(WALK.motion, onto)
    onto = replace(onto, skeleton=replace(onto.skeleton, follow=(("Cuff", "left_elbow"),)))
    world = motiondb.retarget(WALK.motion, onto).world_rotations
    assert_same_rotations(world[:, -1], world[:, onto.skeleton.roles["left_elbow"]], 1e-6)


@pytest.mark.filterwarnings("ignore:.*nothing to drive")
def test_another_rig_gets_the_same_body_through_its_roles(clips):
    other = clips["run"].motion
    other = under_root(renamed(with_other_axes(other, random_frames(other)), lambda j, _: f"b{j}"))
    result = motiondb.retarget(WALK.motion, other)
    assert rot.length(result.world_positions[:, 1:] - WALK.motion.world_positions).mean() < 0.025
    assert slide_cm(result, WALK.contacts) < 3


def test_a_skeleton_with_no_roles_in_common_is_refused():
    other = renamed(WALK.motion, lambda joint, _: f"b{joint}")
    with pytest.raises(motiondb.MotiondbError, match="--rig"):
        motiondb.retarget(WALK.motion, replace(other, skeleton=replace(other.skeleton, roles={})))


def reached(motion, offset):
    leg, rotations = motion.skeleton.limb("left", LEG), motion.rotations.copy()
    Limb(motion, leg).reach(np.tile(offset, (len(motion), 1)), np.zeros(len(motion)), rotations)
    return replace(motion, rotations=rotations), leg


def test_a_leg_reaches_its_goal_and_keeps_the_turn_of_its_foot(clips):
    motion = clips["idle"].motion
    result, leg = reached(motion, [0.05, 0.1, 0.08])
    moved = result.world_positions[:, leg[2]] - motion.world_positions[:, leg[2]]
    np.testing.assert_allclose(moved, np.tile([0.05, 0.1, 0.08], (len(motion), 1)), atol=1e-3)
    assert rot.angle_between(result.world_rotations, motion.world_rotations)[:, leg[2]].max() < 1e-9


def test_a_goal_out_of_reach_does_not_lock_the_knee():
    result, leg = reached(WALK.motion, [0, -0.5, 0])
    assert np.degrees(Limb(result, leg).bend).min() > 0
