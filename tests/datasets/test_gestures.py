import numpy as np
import pytest

from motiondb.motion import rotations as rot
from motiondb_datasets.gestures import Gesture, demo_gestures
from tests.support import assert_same_rotations

NAMES = ["wave", "nod", "shake_head", "shrug", "bow", "explain"]
PALM, AHEAD = [0, -1, 0], [0, 0, 1]  # in the T-pose


@pytest.fixture(scope="module")
def gestures():
    return demo_gestures()


def place(motion, role):
    return motion.world_positions[:, motion.skeleton.roles[role]]


def way(motion, role, axis):
    return rot.rotate(motion.world_rotations[:, motion.skeleton.roles[role]], np.array(axis, float))


def swings(values, least):
    """How often it goes from below -`least` to above `least`, or back."""
    return np.count_nonzero(np.diff(np.sign(values[np.abs(values) > least])))


@pytest.mark.parametrize("name", NAMES)
def test_a_gesture_leaves_the_stance_smoothly_and_returns_with_its_feet_still(gestures, name):
    motion, stance = gestures[name], Gesture(0.1).motion()
    assert_same_rotations(motion.rotations[[0, -1]], stance.rotations[[0, 0]], np.radians(1))
    for foot in ("left_ankle", "right_toe"):
        assert np.abs(place(motion, foot) - place(stance, foot)[0]).max() < 1e-4
    accelerations = np.diff(motion.world_positions, 2, axis=0) * motion.fps**2
    assert 0.2 < rot.length(accelerations).max() < 35


def test_the_wave_swings_above_the_shoulder_with_its_palm_forward(gestures):
    waving = gestures["wave"][42:90]
    wrist = place(waving, "right_wrist")
    assert (wrist[:, 1] > place(waving, "right_shoulder")[:, 1]).all()
    assert way(waving, "right_wrist", PALM)[:, 2].min() > np.cos(np.radians(25))
    assert swings(wrist[:, 0] - wrist[:, 0].mean(), 0.02) >= 3


def test_a_nod_goes_down_twice_and_a_shake_from_side_to_side(gestures):
    nod, shake = (way(gestures[name], "head", AHEAD) for name in ("nod", "shake_head"))
    assert (swings(nod[:, 1] + 0.1, 0.03), swings(nod[:, 0], 0.01)) == (4, 0)
    assert swings(shake[:, 0], 0.1) == 3


def test_a_shrug_lifts_both_shoulders_with_the_palms_up(gestures):
    shrug = gestures["shrug"]
    for side in ("left", "right"):
        heights = place(shrug, f"{side}_shoulder")[:, 1]
        assert heights.max() > heights[0] + 0.035
        assert way(shrug, f"{side}_wrist", PALM)[heights.argmax(), 1] > 0.8


def test_a_bow_takes_the_head_forward_and_the_hips_back(gestures):
    head, pelvis = (place(gestures["bow"], role) for role in ("head", "pelvis"))
    lowest = head[:, 1].argmin()
    assert head[lowest, 2] - head[0, 2] > 0.2
    assert pelvis[lowest, 2] - pelvis[0, 2] < -0.04


def test_explaining_holds_both_hands_before_the_body_and_then_spreads_them(gestures):
    left, right = (place(gestures["explain"], f"{side}_wrist") for side in ("left", "right"))
    assert min(left[60:150, 2].min(), right[60:150, 2].min()) > 0.2
    assert (left - right)[140, 0] > (left - right)[80, 0] + 0.15
