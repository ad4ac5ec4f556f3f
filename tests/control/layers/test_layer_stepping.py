from copy import copy

import numpy as np
import pytest

from control.layers.layered import at, biggest_step, jolt
from motiondb import (
    BlendedPose,
    BlendSpace,
    Intent,
    Layer,
    Layers,
    LookAt,
    Matcher,
    MotiondbError,
    Reach,
    Trajectories,
    layer,
)
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from support import (
    assert_same_places,
)


@pytest.mark.parametrize("kind", ["clip", "blend", "matcher"])
def test_trajectories_tell_what_was_and_what_will_be(db, clips, projector, kind):
    source, control = {
        "clip": lambda: (clips["walk"].motion, None),
        "blend": lambda: (BlendSpace(db), {"speed": 1.4, "turn_rate": 25}),
        "matcher": lambda: (Matcher(db), Intent((0, 1.2))),
    }[kind]()
    stack, poses, told = Layers(source, projector=projector), [], None
    for frame in range(301):
        poses.append(stack.step(control, bool(frame) / 60))
        told = stack.trajectories if frame == 240 else told
    then, keys = poses[180::10], poses[0].skeleton.having(*Trajectories.roles)
    roots, now = np.array([pose.root for pose in then]), np.array(poses[240].root)
    places = np.array(
        [pose.world_positions[keys] - (pose.root[0], 0, pose.root[1]) for pose in then]
    )
    errors = rot.length(rot.rotate(rot.yaw(-roots[:, 2, None]), places) - told.joints)
    assert errors[:7].max() < 0.04
    assert errors[7:].mean() < (0.1 if kind == "matcher" else 0.03)
    seen = (ground.planar(roots) - ground.planar(now)) * np.exp(-1j * now[2])
    assert np.abs(seen - ground.planar(told.root)).max() < 0.15


def test_a_live_base_alone_is_itself_and_layers_come_and_go(db, arms, projector):
    space, stack = BlendSpace(db), Layers(BlendSpace(db), projector=projector)
    wave, poses = Layer(arms[60:], mask="right_arm"), []
    for frame in range(200):
        if frame in (40, 120):
            (stack.add if frame == 40 else stack.remove)(wave)
        poses.append((stack.step({"speed": 1.5}, 1 / 60), space.step({"speed": 1.5}, 1 / 60)))
    layered, alone = (BlendedPose.as_motion(own, 60) for own in zip(*poses, strict=True))
    apart = rot.length(layered.world_positions - alone.world_positions).max(axis=1)
    assert max(apart[:40].max(), apart[140:].max()) < 1e-9 < 0.3 < apart[80]
    assert not stack.playing
    assert jolt(layered) < 2.5 * jolt(alone)


def stepped(stack, frames, control=None):
    return BlendedPose.as_motion([stack.step(control, 1 / 60) for _ in range(frames)], 60)


def test_a_layer_that_outlasts_a_clip_at_run_time_still_fades_out(clips, arms, projector):
    stack = Layers(clips["idle"].motion[:30], projector=projector)
    stack.add(Layer(arms[:130], mask="arms"))
    stack.add(Reach("left_wrist", (0.5, 1.4, 0.1), start=2.4, stop=3.4))
    assert biggest_step(stepped(stack, 220)) < 0.25


def test_a_live_layer_that_is_added_again_while_it_fades_comes_back(db, clips, projector):
    stack = Layers(clips["idle"].motion, projector=projector)
    running, parts = Layer(BlendSpace(db), mask="arms", control={"speed": 3}), []
    for change, frames in ((stack.add, 40), (stack.remove, 8), (stack.add, 40)):
        change(running)
        parts.append(stepped(stack, frames).world_positions)
    assert stack.playing == (running,)
    assert rot.length(np.diff(np.vstack(parts), axis=0)).max() < 0.08


@pytest.mark.parametrize("kind", ["blend", "matcher"])
def test_a_copy_goes_on_by_itself(db, arms, projector, kind):
    base, control = (
        (BlendSpace(db), {"speed": 2}) if kind == "blend" else (Matcher(db), Intent((0, 1)))
    )
    own = Layer(arms, mode="add", mask="arms"), LookAt((2, 1.6, 9))
    stack = Layers(base, *own, projector=projector)
    stepped(stack, 70, control)
    other = copy(stack)
    assert_same_places(stepped(stack, 30), stepped(other, 30), 0)
    assert other.playing == own


def test_a_live_source_can_be_a_layer(db, clips, projector):
    own = Layer(BlendSpace(db), mask="lower_body", control={"speed": 1.5})
    result = layer(clips["arm_raises"].motion[:240], own, projector=projector)
    assert rot.length(np.diff(at(result, "pelvis")[[0, -1]], axis=0)) == pytest.approx(6, rel=0.03)
    assert at(result, "left_wrist")[:, 1].max() > 1.6


def test_a_misspelt_key_joint_of_the_trajectories_gets_a_suggestion():
    with pytest.raises(MotiondbError, match="Did you mean 'left_wrist'"):
        Trajectories(np.zeros((13, 3)), np.zeros((13, 11, 3)))["left_wirst"]
