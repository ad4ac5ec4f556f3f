import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motiondb.joins import bands


@given(st.integers(1, 300), st.sampled_from([12, 24, 29.97, 60, 120, 500]))
def test_the_bands_sum_back_to_the_signal(frames, fps):
    values = np.random.default_rng(frames).normal(size=(frames, 3))
    np.testing.assert_allclose(bands.split(values, fps).sum(axis=0), values, atol=1e-10)


def test_the_bands_do_not_depend_on_where_the_signal_begins():
    values = np.random.default_rng(0).normal(size=400)
    np.testing.assert_allclose(
        bands.split(values, 60)[:, 103:300], bands.split(values[3:], 60)[:, 100:297]
    )


@pytest.mark.parametrize("fps", [30, 120])
def test_a_tone_lands_in_the_band_that_names_its_frequency(fps):
    for index, (low, high) in enumerate(bands.band_edges(fps)):
        tone = np.sin(np.pi * (low + high) * np.arange(600) / fps)
        assert (bands.split(tone, fps) ** 2).sum(axis=1).argmax() == index
