from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from control.layers.layered import at, feet_moved, from_chest, jolt
from motiondb import (
    Aim,
    Hit,
    Layer,
    LookAt,
    MotiondbWarning,
    Projector,
    Reach,
    layer,
)
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.space import Space
from support import (
    assert_same_places,
)


@settings(max_examples=15)
@given(st.tuples(*[st.floats(-1, 1)] * 3), st.sampled_from([80, 100]), st.booleans())
def test_an_aimed_strike_lands_on_time_within_the_limits(
    clips, walk, projector, way, frame, walking
):
    strike = Layer(clips["arm_raises"].motion, mask="upper_body")
    base = [walk, strike] if walking else [clips["arm_raises"].motion[:200]]
    before = layer(*base, projector=projector)
    target = at(before, "right_wrist")[frame] + np.multiply(way, 0.11)
    result = layer(*base, Aim("right_wrist", target, frame / 60), projector=projector)
    assert rot.length(at(result, "right_wrist")[frame] - target) < 0.005
    assert projector.beyond_limits(result).max() <= projector.beyond_limits(before).max() + 1e-3
    assert feet_moved(result, before) < 0.002
    assert_same_places(result[: frame - 21], before[: frame - 21])
    assert_same_places(result[frame + 31 :], before[frame + 31 :])
    speeds = (signals.rate(at(one, "right_wrist"), 60)[frame] for one in (result, before))
    assert rot.length(np.subtract(*speeds)) < 0.25


def test_an_aim_with_no_time_takes_the_farthest_stretch(clips, projector):
    jacks = clips["jumping_jacks"].motion[:60]
    away = (at(jacks, "left_wrist") - at(jacks, "chest"))[:, ::2]
    frame = int(rot.length(away).argmax())
    target = at(jacks, "left_wrist")[frame] + (-0.1, 0, 0.1)
    idle = (
        Layer(clips["twists"].motion, weight=0),
        Layer(clips["twists"].motion, weight=[[1, 0], [2, 1]]),
    )
    result = layer(jacks, *idle, Aim("left_wrist", target), projector=projector)
    assert rot.length(at(result, "left_wrist")[frame] - target) < 0.002


def test_a_reach_holds_its_target_while_the_body_walks_past(walk, projector):
    target = at(walk, "right_shoulder")[100] + (-0.35, 0, 0.1)
    result = layer(walk, Reach("right_wrist", target, start=1, stop=2.3), projector=projector)
    assert rot.length(at(result, "right_wrist")[90:108] - target).max() < 0.003
    assert feet_moved(result, walk) < 0.002
    assert jolt(result) < 1.5 * jolt(walk)


@pytest.mark.parametrize("target", [(3, 1.5, 4), (-2, 2.5, 5), (0, 0.3, 3)])
def test_the_face_turns_to_what_is_looked_at(clips, target):
    idle = clips["idle"].motion[:60]
    result = layer(
        idle, LookAt(target), projector=Projector(idle, clips["twists"].motion, slack_degrees=40)
    )
    gaze = rot.rotate(result.world_rotations[:, idle.skeleton.roles["head"]], [0, 0, 1])
    assert np.degrees(rot.vector_angle(gaze, np.array(target) - at(result, "head"))).max() < 2
    assert feet_moved(result, idle) < 0.002


def test_a_target_that_passes_behind_does_not_snap_the_head(clips, projector):
    idle = clips["idle"].motion[:180]
    circling = LookAt(lambda time: (3 * np.sin(2 * time), 1.6, 3 * np.cos(2 * time)))
    with pytest.warns(MotiondbWarning, match="look 1"):  # where the neck turns no further
        result = layer(idle, circling, projector=projector)
    head = result.world_rotations[:, idle.skeleton.roles["head"]]
    with pytest.warns(MotiondbWarning, match="behind the body"):
        assert_same_places(layer(idle, LookAt((0, 1.6, -5)), projector=projector), idle, 0.01)
    assert np.degrees(rot.angle_between(head[1:], head[:-1])).max() < 9


@pytest.mark.parametrize("height", [0, 1.5, 2.5])
@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_walking_over_or_under_a_target_does_not_whip_the_head(clips, projector, height):
    result = layer(clips["walk"].motion, LookAt((0, height, 3)), projector=projector)
    head = result.world_rotations[:, result.skeleton.roles["head"]]
    assert np.degrees(rot.angle_between(head[1:], head[:-1])).max() < 5


def test_a_hit_throws_the_chest_and_is_over(walk, projector):
    result = layer(walk, Hit((2, 0, 0), 1.0, metres=0.1), projector=projector)
    thrown = at(result, "chest") - at(walk, "chest")
    assert thrown[68] == pytest.approx((0.1, 0, 0), abs=0.005)
    assert np.abs(thrown[:61]).max() < 1e-9 > np.abs(thrown[114:]).max()
    assert feet_moved(result, walk) < 0.002


def test_targets_are_on_the_sources_own_axes(arms):
    motion = replace(arms[:30], skeleton=replace(arms.skeleton, space=Space(1, "z")))
    target = at(arms, "left_wrist")[0] + (0.1, 0.1, 0)
    result = layer(
        motion, Reach("left_wrist", (target[0], -target[2], target[1])), projector=Projector(arms)
    )
    assert rot.length(at(result, "left_wrist") - target).max() < 0.003


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_captured_punch_is_aimed_over_another_rigs_walk(mocap):
    walk = motiondb.load(mocap / "bandai/dataset-2_walk_normal_001.bvh")
    boxing = Layer(motiondb.load(mocap / "martial/17_10.bvh")[200:900], mask="upper_body")
    before = layer(walk, boxing)
    frame = 20 + int(rot.length(from_chest(before, "left_wrist"))[20:-20].argmax())
    target = at(before, "left_wrist")[frame] + (0.1, -0.15, 0.1)
    result = layer(walk, boxing, Aim("left_wrist", target, frame / walk.fps))
    assert rot.length(at(result, "left_wrist")[frame] - target) < 0.01
    assert feet_moved(result, walk) < 0.002
