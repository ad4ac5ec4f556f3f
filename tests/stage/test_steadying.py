import numpy as np
from scipy.optimize import lsq_linear

from motiondb.stage.steadying import steady_heading, within


def test_a_bend_is_the_gentlest_that_the_limits_allow():
    low, lag, one = np.random.default_rng(0).normal(size=60).cumsum() / 3 - 1, 5.0, np.eye(60)
    cost = np.vstack([one / lag**2, np.diff(one, axis=0) * 2**0.5 / lag, np.diff(one, 2, axis=0)])
    best = lsq_linear(cost, np.zeros(len(cost)), (low, low + 1), method="bvls").x
    np.testing.assert_allclose(within(np.zeros(60), low, low + 1, lag), best, atol=1e-3)


def test_a_heading_follows_a_turn_and_sits_out_a_spin():
    for change, kept in ((np.pi / 2, np.pi / 2), (6 * np.pi, 0)):
        turned = np.interp(np.arange(600), (240, 360), (0, change))
        heading = steady_heading(np.exp(1j * turned), 40)
        assert abs(heading[-1] - kept) < 0.01
        assert np.ptp(heading) < kept + 0.2
