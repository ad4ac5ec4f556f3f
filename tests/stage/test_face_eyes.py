"""Gaze and blinks."""

import numpy as np
import pytest

from motiondb.motion import signals
from motiondb.stage.face.eyes import Eyes
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.face.landmarks import EYEBALL
from motiondb.stage.face.names import EYE_MORPHS
from motiondb.stage.person.looks import Looks

AHEAD = np.array([0.0, 0.0, 2.0])


def watched(eyes, seconds, target=AHEAD, *, fps=60, speaking=False):
    rows = [eyes.step(1 / fps, target, speaking) for _ in range(round(seconds * fps))]
    return {name: np.array([row[name] for row in rows]) for name in EYE_MORPHS}


def miss_degrees(weights, target):
    """The most by which a line from a drawn eyeball's centre through its pupil misses."""
    balls, misses = head_surfaces(Looks(build=0.0), 2)[1], []
    for centre in (EYEBALL, EYEBALL * (-1, 1, 1)):
        pupil = (balls.places[:, 2] - 0.1 * np.abs(balls.places[:, 0] - centre[0])).argmax()
        moves = (np.multiply.outer(weights[n], balls.morphs[n][pupil, :3]) for n in balls.morphs)
        way, wanted = balls.places[pupil] + sum(moves) - centre, target - centre
        misses.append(np.arctan2(np.linalg.norm(np.cross(way, wanted), axis=-1), way @ wanted))
    return np.degrees(np.max(misses, axis=0))


@pytest.mark.parametrize("target", [(0, 0, 0.2), (0.4, 0.3, 1), (-0.1, -0.12, 0.4), (9, 0, 20)])
def test_both_eyes_hit_the_target_and_never_rest(target):
    misses = miss_degrees(watched(Eyes(3), 5, np.array(target)), np.array(target))
    assert misses.max() < 1
    assert np.ptp(misses) > 0.1


def test_a_saccade_takes_under_a_tenth_of_a_second_but_is_no_jump():
    eyes, target = Eyes(0), np.array([0.45, 0, 1])
    watched(eyes, 1)
    misses = miss_degrees(watched(eyes, 0.1, target, fps=200), target)
    assert misses[0] > 20
    assert misses[-1] < 1


def test_the_eyes_hold_a_target_while_the_head_turns():
    eyes = Eyes(0)
    for turn in np.radians(np.arange(-24, 25, 2)):
        target = np.array([np.sin(turn), 0, np.cos(turn)])
        assert miss_degrees(eyes.step(1 / 30, target, False), target) < 1


@pytest.mark.parametrize("target", [None, (0, 0, 0), (3, 0, -1), (0, 9, 0.1), (-1e9, -1e9, 0)])
def test_weights_stay_in_range_for_a_target_out_of_reach(target):
    weights = np.array([*watched(Eyes(1), 6, target, speaking=True).values()])
    assert weights.min() >= 0
    assert weights.max() <= 1


def test_a_speaker_glances_aside_and_comes_back():
    aside = miss_degrees(watched(Eyes(2), 60, fps=30, speaking=True), AHEAD) > 5
    assert 0.08 < aside.mean() < 0.35
    assert len(signals.runs(aside)) > 8


def test_every_blink_shuts_in_a_film_and_opens_more_slowly_than_it_closes():
    lids = watched(Eyes(4), 120, fps=24)["eyeBlinkLeft"]
    blinks = [lids[start:stop] for start, stop in signals.runs(lids > 0) if stop < len(lids)]
    assert 20 <= len(blinks) <= 44
    assert all(blink.max() == 1 for blink in blinks)
    assert (np.diff(lids) < 0).sum() > 1.5 * (np.diff(lids) > 0).sum()


def test_a_large_shift_of_gaze_mostly_brings_a_blink():
    def blinks(seed, x):
        watched(eyes := Eyes(seed), 0.1)
        return watched(eyes, 0.2, np.array([x, 0, 1]))["eyeBlinkLeft"].max() == 1

    assert sum(blinks(seed, 0.5) for seed in range(40)) > 20
    assert not any(blinks(seed, 0.1) for seed in range(40))


def test_the_seed_decides_what_the_eyes_do_and_the_step_does_not():
    slow, fast, other = (
        np.array([*watched(Eyes(seed), 20, fps=fps, speaking=True).values()])
        for seed, fps in ((5, 20), (5, 120), (6, 20))
    )
    np.testing.assert_allclose(slow, fast[:, 5::6], atol=1e-6)
    assert np.abs(slow - other).max() > 0.9
