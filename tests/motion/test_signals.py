"""The filters, beside the plain numpy that they stand for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import firwin

from motiondb.motion import signals

# Down to one frame, which is shorter than any filter.
walks = st.builds(
    lambda seed, frames: np.random.default_rng(seed).normal(size=(frames, 3)).cumsum(axis=0),
    st.integers(0, 2**32),
    st.integers(1, 40),
)
reaches = st.integers(0, 50)


@given(walks, reaches, reaches)
def test_a_signal_is_carried_on_by_reflection_however_far(values, before, after):
    widths = (before, after), (0, 0)
    odd = np.pad(values, widths, "reflect", reflect_type="odd")
    np.testing.assert_allclose(signals.extended(values, before, after), odd, atol=1e-9)
    level = signals.extended(values, before, after, level=True)
    np.testing.assert_array_equal(level, np.pad(values, widths, "symmetric"))


@given(walks, st.integers(1, 9))
def test_the_lower_envelope_is_a_blurred_running_minimum(values, reach):
    padded = np.pad(values, ((reach, reach), (0, 0)), "edge")
    least = sliding_window_view(padded, 2 * reach + 1, axis=0).min(axis=-1)
    weights = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(least, ((reach, reach), (0, 0)), "symmetric")
    blurred = sliding_window_view(padded, 2 * reach + 1, axis=0) @ weights / weights.sum()
    np.testing.assert_allclose(signals.lower_envelope(values, reach), blurred, atol=1e-12)


@given(walks, st.integers(0, 9))
def test_the_running_median_is_right_among_equal_values(values, reach):
    padded = np.pad(values.round(), ((reach, reach), (0, 0)), "reflect")
    medians = np.median(sliding_window_view(padded, 2 * reach + 1, axis=0), axis=-1)
    np.testing.assert_array_equal(signals.running_median(values.round(), reach), medians)


@given(walks, st.floats(0, 100))
def test_percentiles_speeds_and_unwrapping_agree_with_numpy(values, percent):
    wanted = np.percentile(values, percent, axis=0)
    np.testing.assert_allclose(signals.percentile(values, percent), wanted, atol=1e-12)
    rate = np.gradient(values, axis=0) * 60 if len(values) > 1 else 0 * values
    np.testing.assert_allclose(signals.rate(values, 60), rate, atol=1e-9)
    np.testing.assert_allclose(signals.speeds(values, 60), np.linalg.norm(rate, axis=1))
    angles = 5 * values[:, 0]
    np.testing.assert_allclose(signals.unwrapped(angles), np.unwrap(angles), atol=1e-9)


@given(walks, st.floats(0.2, 0.9))
def test_filtering_while_interpolating_is_as_filtering_first(values, share):
    frames = np.arange(0, len(values), 1 / share)
    reach = int(np.ceil(6 / share))
    weights = firwin(2 * reach + 1, 0.8 * share, window=("kaiser", 5))
    padded = np.pad(values, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    filtered = sliding_window_view(padded, len(weights), axis=0) @ weights
    first = signals.interpolate(filtered, frames)
    np.testing.assert_allclose(signals.interpolate(values, frames, share=share), first, atol=1e-9)


@given(walks, st.integers(-60, 60), st.integers(1, 60))
def test_whole_frames_are_the_same_in_turn_or_not(values, start, count):
    frames = np.arange(start, start + count, dtype=float)
    backwards = signals.interpolate(values, frames[::-1])[::-1]
    np.testing.assert_array_equal(signals.interpolate(values, frames), backwards)


def test_no_frames_cannot_be_filtered():
    with pytest.raises(ValueError, match="0 frames"):
        signals.smooth(np.zeros((0, 3)), 2.0)
