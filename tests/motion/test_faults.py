from dataclasses import replace

import numpy as np
import pytest

from motiondb.motion import faults, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_floor
from motiondb.motion.skeleton import ARM
from motiondb_datasets import gait
from support import assert_same_places, with_t_pose_first

WALK = gait(speed=1.3, seconds=3, fps=120).motion


def test_clean_motion_has_no_faults(clips):
    assert all(faults.sound_frames(clip.motion).all() for clip in clips.values())


def test_a_calibration_pose_is_found_at_either_end_however_long_it_is_held():
    held = with_t_pose_first(with_t_pose_first(WALK))
    assert faults.performed(held) == slice(2, len(held))
    assert faults.performed(held[::-1]) == slice(0, len(WALK))


def test_a_spike_is_found_and_bridged():
    translations = WALK.translations.copy()
    translations[100, 0, 1] += 0.3
    spiked = replace(WALK, translations=translations)
    assert signals.runs(~faults.sound_frames(spiked)) == [(99, 102)]
    assert_same_places(faults.mended(spiked), WALK, 0.01)


def test_a_zeroed_arm_is_a_glitch_for_as_long_as_it_lasts():
    rotations = WALK.rotations.copy()
    rotations[100:200, WALK.skeleton.limb("left", ARM)] = rot.IDENTITY
    sound = faults.sound_frames(faults.mended(replace(WALK, rotations=rotations)))
    np.testing.assert_allclose(signals.runs(~sound), [(100, 200)], atol=2)


@pytest.mark.parametrize("kind", ["T-pose", "flipped leg", "frozen", "all zero"])
def test_a_fault_in_the_middle_is_a_glitch_throughout_and_leaves_the_floor_alone(kind):
    rotations, translations, own = WALK.rotations.copy(), WALK.translations.copy(), slice(120, 190)
    if kind == "flipped leg":
        hip = WALK.skeleton.roles["left_hip"]
        rotations[own, hip] = rot.multiply(rot.about([0, 0, 1], 1.5), rotations[own, hip])
    elif kind == "frozen":
        rotations[own], translations[own] = rotations[120], translations[120]
    else:
        rotations[own] = rot.IDENTITY
        translations[own, 0] *= kind == "T-pose"
    faulty = replace(WALK, rotations=rotations, translations=translations)
    sound = faults.sound_frames(faulty)
    np.testing.assert_allclose(signals.runs(~sound), [(120, 190)], atol=3)
    assert find_floor(faulty, sound) == pytest.approx(find_floor(WALK), abs=0.005)
