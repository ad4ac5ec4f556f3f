from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion import signals
from motiondb_datasets import gait
from support import assert_same_places


@pytest.mark.parametrize(("source", "wanted"), [(120, 30), (100, 60), (30, 120), (60, 24)])
def test_resampling_gives_the_motion_at_the_new_instants(source, wanted):
    own, truth = (gait(speed=1.2, seconds=2, fps=fps, detail=0).motion for fps in (source, wanted))
    result = motiondb.resample(own, wanted)
    assert abs(len(result) - len(truth)) <= wanted / source + 1
    assert_same_places(result[3 : len(truth) - 6], truth[3:-6], 0.012)


def test_a_tremor_that_the_new_rate_cannot_hold_is_removed_and_not_aliased():
    motion = gait(speed=1.2, seconds=2, fps=120).motion
    shaken = motion.translations.copy()
    shaken[:, 0, 0] += 0.01 * np.sin(2 * np.pi * 28 * np.arange(len(motion)) / 120)
    results = (
        motiondb.resample(m, 30)[8:-8] for m in (replace(motion, translations=shaken), motion)
    )
    assert_same_places(*results, 1e-4)


def test_interpolation_is_exact_on_frames_and_on_cubics():
    frames, between = np.arange(20.0), np.linspace(3, 16, 50)
    np.testing.assert_array_equal(signals.interpolate(frames**2, frames), frames**2)
    np.testing.assert_allclose(signals.interpolate(frames**3, between), between**3)


def test_past_its_ends_a_signal_keeps_its_slope():
    np.testing.assert_allclose(
        signals.interpolate(np.arange(3.0), np.array([-9.5, 20])), [-9.5, 20]
    )


def test_a_lower_envelope_is_never_above_its_values():
    values = np.random.default_rng(0).normal(size=200)
    assert (signals.lower_envelope(values, 7) <= values + 1e-12).all()
