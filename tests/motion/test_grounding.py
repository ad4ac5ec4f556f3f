from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion.bind_pose import bind_pose
from motiondb.motion.retarget import retargeted
from motiondb.motion.shoeing import on_soles, shod
from motiondb_datasets import gait
from support import renamed, slide_cm

CLIP = gait(speed=1.2, turn_rate=0.6)


def other_body(widen=0.0):
    pose = renamed(bind_pose(CLIP.motion), lambda _, name: f"other:{name}")
    bones = pose.translations.copy()
    bones[0, pose.skeleton.having("left_hip", "right_hip"), 0] += [widen, -widen]
    return replace(pose, skeleton=replace(pose.skeleton, offsets=bones[0]), translations=bones)


def test_feet_stay_under_wide_hips_and_do_not_slide_in_a_turn():
    wide = motiondb.retarget(CLIP.motion, other_body(0.25))
    ankles = wide.world_positions[:, wide.skeleton.having("left_ankle", "right_ankle")]
    assert rot.length(ankles[:, 0] - ankles[:, 1]).min() > 0.5
    assert slide_cm(wide, CLIP.contacts) < 8


@pytest.mark.parametrize("heel", [0.02, 0.14])
def test_a_body_stands_on_its_soles_and_a_long_shoe_stays_above_the_floor(heel):
    tips = dict.fromkeys(("left", "right"), np.array([0, -heel, 0.35]))
    body = on_soles(other_body(), tips)
    ankle = body.skeleton.joint("left_ankle")
    toeless = {role: joint for role, joint in body.skeleton.roles.items() if "toe" not in role}
    body = replace(body, skeleton=replace(body.skeleton, roles=toeless))
    moved, _ = retargeted(CLIP.motion, body)

    def lowest(motion):
        tip = rot.rotate(motion.world_rotations[:, ankle], tips["left"])
        return (motion.world_positions[:, ankle] + tip)[:, 1].min()

    flat = CLIP.contacts[:, :2].all(axis=1)
    assert np.median(moved.world_positions[flat, ankle, 1]) == pytest.approx(heel, abs=0.005)
    assert lowest(moved) < -0.05
    assert lowest(shod(moved, tips)) > -0.012


def test_a_shoe_that_swings_back_through_the_vertical_is_tilted_without_a_pop():
    body = other_body()
    toeless = {role: joint for role, joint in body.skeleton.roles.items() if "toe" not in role}
    body = replace(body, skeleton=replace(body.skeleton, roles=toeless), fps=60)
    ankle, still = body.skeleton.joint("left_ankle"), body.at(np.zeros(90, int))
    pitches = np.radians(np.interp(np.arange(90), [20, 45, 70], [0, 110, 0]))
    rotations = still.rotations.copy()
    rotations[:, ankle] = rot.about(np.array([1.0, 0, 0]), pitches)
    turns = shod(replace(still, rotations=rotations), {"left": np.array([0, 0, 0.2])}).rotations
    alike = np.abs((turns[1:, ankle] * turns[:-1, ankle]).sum(axis=1))
    assert np.degrees(2 * np.arccos(alike.clip(0, 1))).max() < 12
