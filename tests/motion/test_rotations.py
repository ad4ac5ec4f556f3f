import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from support import assert_same_rotations

generators = st.integers(0, 2**32).map(np.random.default_rng)


def turns(rng, *shape):
    return rot.normalized(rng.normal(size=(*shape, 4)))


@given(generators)
def test_products_and_rotated_vectors_agree_with_scipy(rng):
    a, b, vectors = turns(rng, 5), turns(rng, 5), rng.normal(size=(5, 3))
    both = Rotation.from_quat(a) * Rotation.from_quat(b)
    assert_same_rotations(rot.multiply(a, b), both.as_quat())
    np.testing.assert_allclose(rot.rotate(rot.multiply(a, b), vectors), both.apply(vectors))


@given(generators)
def test_matrices_convert_both_ways(rng):
    q = turns(rng, 4)
    np.testing.assert_allclose(rot.to_matrix(q), Rotation.from_quat(q).as_matrix(), atol=1e-12)
    assert_same_rotations(rot.from_matrix(rot.to_matrix(q)), q)


@given(generators)
def test_the_shortest_turn_arrives_even_at_the_opposite_direction(rng):
    start = rot.normalized(rng.normal(size=(2, 3)))
    end = np.stack([rot.normalized(rng.normal(size=3)), -start[1]])
    np.testing.assert_allclose(rot.rotate(rot.between(start, end), start), end, atol=1e-9)


def test_a_positive_yaw_turns_to_the_left():
    np.testing.assert_allclose(rot.rotate(rot.yaw(np.pi / 2), [0, 0, 1]), [1, 0, 0], atol=1e-12)


def test_signs_do_not_matter_to_the_mean():
    q = rot.yaw(np.array([0.2, 0.4, 0.6])) * np.array([[1], [-1], [1]])
    assert_same_rotations(rot.mean(q), rot.yaw(0.4))
    assert (rot.continuous(q)[:, 3] > 0).all()


@given(generators, st.integers(1, 12))
def test_forward_kinematics_equals_a_plain_reference(rng, joints):
    parents = np.array([rng.integers(-1, joint) if joint else -1 for joint in range(joints)])
    local, bones = turns(rng, 3, joints), rng.normal(size=(3, joints, 3))
    world, places = [], []
    for joint, parent in enumerate(parents):
        above = world[parent] if parent >= 0 else Rotation.identity(3)
        places.append(above.apply(bones[:, joint]) + (places[parent] if parent >= 0 else 0))
        world.append(above * Rotation.from_quat(local[:, joint]))
    found_turns, found_places = kinematics.forward(parents, local, bones)
    np.testing.assert_allclose(found_places, np.stack(places, 1), atol=1e-12)
    assert_same_rotations(found_turns, np.stack([turn.as_quat() for turn in world], 1))


def test_kernels_are_not_given_shapes_that_do_not_fit():
    with pytest.raises(ValueError, match="do not fit"):
        kinematics.forward(np.array([-1, 0]), np.zeros((1, 1, 4)), np.zeros((1, 2, 3)))
    with pytest.raises(ValueError, match="expected"):
        rot.rotate(np.zeros(3), np.zeros(3))


@pytest.mark.parametrize(
    "shapes", [((), (5,)), ((5, 1), (3,)), ((1, 3), (5, 1)), ((2, 1, 3), (5, 1)), ((0,), ())]
)
def test_rotations_broadcast_over_any_strides(shapes):
    rng = np.random.default_rng(0)
    q, vectors = turns(rng, *shapes[0], 2)[..., 1, :], rng.normal(size=(*shapes[1], 6))[..., ::-2]
    wanted = vectors + 2 * np.cross(
        q[..., :3], np.cross(q[..., :3], vectors) + q[..., 3:] * vectors
    )
    np.testing.assert_allclose(rot.rotate(q, vectors), wanted, atol=1e-12, strict=True)


@given(generators)
def test_a_few_joints_are_where_the_whole_body_has_them(rng):
    parents = np.array([rng.integers(-1, joint) if joint else -1 for joint in range(12)])
    local, joints = (turns(rng, 3, 12), rng.normal(size=(3, 12, 3))), rng.integers(12, size=4)
    few, whole = kinematics.forward(parents, *local, joints), kinematics.forward(parents, *local)
    for part, every in zip(few, whole, strict=True):
        np.testing.assert_array_equal(part, every[:, joints])
