from dataclasses import replace

import numpy as np
import pytest

import motiondb
from control.layers.layered import METHODS, at, feet_moved, from_chest, jolt
from motiondb import (
    Layer,
    MotiondbWarning,
    Projector,
    Reach,
    Trajectories,
    layer,
)
from motiondb.control.layers.clips import recording
from motiondb.motion import rotations as rot
from motiondb.motion import signals


def test_a_hand_that_is_given_alone_gets_its_arm_from_the_capture(walk, arms, projector):
    keys = recording(arms).reel.keys[:, Trajectories.roles.index("left_wrist")]

    def hand(times):
        return {"left_wrist": keys.take(np.rint(times * 60).astype(int), axis=0, mode="clip")}

    errors = []
    for method in METHODS:
        result = layer(walk, Layer(hand), method=method, projector=projector)
        errors.append(
            rot.length(
                from_chest(result, "left_elbow") - from_chest(arms[:200], "left_elbow")
            ).mean()
        )
        assert feet_moved(result, walk) < 0.002
    assert errors[0] < min(0.04, errors[1])


def test_an_impossible_request_is_drawn_back_toward_the_capture(clips, walk, projector):
    wild = Layer(clips["side_bends"].motion, mode="add", mask="upper_body", weight=4)
    natural, plain = (layer(walk, wild, method=method, projector=projector) for method in METHODS)
    assert projector.beyond_limits(natural).max() < 1e-3 < 20 < projector.beyond_limits(plain).max()
    leans = [
        rot.vector_angle(at(one, "head") - at(one, "pelvis"), np.eye(3)[1]).max()
        for one in (natural, plain)
    ]
    assert leans[0] < 0.9 * leans[1]
    with pytest.warns(MotiondbWarning, match="from its curve"):
        result = layer(walk, Layer(lambda _: {"left_wrist": (0, 3, -2)}), projector=projector)
    assert at(result, "head")[:, 1].min() > at(walk, "head")[:, 1].min() - 0.1


def test_the_projector_takes_noise_out_of_trajectories(clips, projector):
    held = motiondb.resample(replace(clips["jumping_jacks"].motion[:200], fps=54), 60)
    keys = recording(held).reel.keys[:, :12].copy()
    noise = signals.smooth(np.random.default_rng(0).normal(size=(len(keys) + 80, 11, 3)), 9)[40:-40]
    keys[:, :11] += noise * 0.05 / noise.std()

    def noisy(times):
        own = keys.take(np.rint(times * 60).astype(int), axis=0, mode="clip").swapaxes(0, 1)
        return dict(zip((*Trajectories.roles, "root"), own, strict=True))

    with pytest.warns(MotiondbWarning, match="from its curve"):
        results = [
            layer(noisy, seconds=held.seconds, method=m, projector=projector) for m in METHODS
        ]
    ours, plain = (rot.length(one.world_positions - held.world_positions).mean() for one in results)
    assert ours < 0.6 * plain
    assert jolt(results[0]) < 1.5 * jolt(held)


def test_limits_come_from_the_capture_and_slack_widens_them(walk):
    overhead = Reach("left_wrist", lambda time: at(walk, "head")[round(60 * time)] + (0.3, 0.25, 0))
    with pytest.warns(MotiondbWarning, match="reach 1 is off by .* give more slack"):
        result = layer(walk, overhead, projector=(strict := Projector(walk, slack_degrees=0)))
    assert strict.beyond_limits(result).max() < 1e-3
    result = layer(walk, overhead, projector=Projector(walk, slack_degrees=170))
    assert at(result, "left_wrist")[:, 1].min() > at(walk, "head")[:, 1].min() + 0.2
