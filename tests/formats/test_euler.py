from itertools import permutations

import numba
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motiondb.formats import euler
from motiondb.kernels import dense

every_order = pytest.mark.parametrize("order", list(map("".join, permutations("XYZ"))))


@numba.njit
def _three_turns(degrees, hand):
    s, c = np.empty(3), np.empty(3)
    euler.half_sines(degrees, s, c)
    return euler.from_half_sines((s[0], s[1], s[2]), (c[0], c[1], c[2]), hand)


def quaternions(order, degrees):
    return Rotation.from_euler(order, degrees, degrees=True).as_quat()


def angles_of(order, rotations, last=None):
    out, axes = np.empty((len(rotations), 1, 3)), dense([list(map("XYZ".index, order))], np.int64)
    last = np.zeros((1, 3)) if last is None else last
    euler.continuous_angles(dense(rotations[:, None]), axes, last, out)
    return out[:, 0]


def radians_apart(a, b):
    return (Rotation.from_quat(a).inv() * Rotation.from_quat(b)).magnitude().max()


@every_order
def test_angles_give_the_rotation_that_scipy_gives(order):
    degrees = np.random.default_rng(0).uniform(-2000, 2000, (100, 3))
    degrees[:50] = 90 * np.rint(degrees[:50] / 90)
    hand, found = (1 if order in "XYZXY" else -1), np.empty((len(degrees), 4))
    for row, q in zip(degrees, found, strict=True):
        q[[*map("XYZ".index, order), 3]] = _three_turns(row, hand)
    assert radians_apart(found, quaternions(order, degrees)) < 1e-11
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-11)


@every_order
def test_small_rotations_give_the_angles_that_scipy_gives(order):
    rotations = Rotation.from_rotvec(np.random.default_rng(1).uniform(-0.4, 0.4, (200, 3)))
    expected = rotations.as_euler(order, degrees=True)
    np.testing.assert_allclose(angles_of(order, rotations.as_quat()), expected, atol=1e-8)


@every_order
def test_the_angles_of_any_rotation_give_it_back(order):
    rng = np.random.default_rng(2)
    square = quaternions(order, 90 * rng.integers(-2, 3, (200, 3)))
    rotations = np.vstack([Rotation.from_quat(rng.normal(size=(500, 4))).as_quat(), square])
    assert radians_apart(quaternions(order, angles_of(order, rotations)), rotations) < 1e-9


@every_order
def test_angles_run_on_past_a_full_turn_whatever_the_quaternions_signs(order):
    degrees = np.linspace(0, 1, 400)[:, None] * [800, 40, -500]
    signs = np.random.default_rng(3).choice([-1, 1], (400, 1))
    found = angles_of(order, quaternions(order, degrees) * signs)
    np.testing.assert_allclose(found, degrees, atol=1e-7)


@every_order
@pytest.mark.parametrize("sign", [1, -1])
def test_angles_stay_continuous_through_gimbal_lock(order, sign):
    middle = sign * np.concatenate([np.arange(90), np.full(10, 90), np.arange(90, 400)])
    degrees = np.column_stack([np.full(len(middle), 25), middle, np.full(len(middle), -40)])
    np.testing.assert_allclose(angles_of(order, quaternions(order, degrees)), degrees, atol=1e-6)


def test_converting_in_blocks_changes_nothing():
    rotations = quaternions("ZXY", np.linspace(0, 1, 90)[:, None] * [700, 300, -400])
    last = np.zeros((1, 3))
    blocks = [angles_of("ZXY", block, last) for block in np.split(rotations, 3)]
    np.testing.assert_array_equal(np.vstack(blocks), angles_of("ZXY", rotations))
