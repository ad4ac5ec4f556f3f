from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import MotiondbError
from motiondb.formats.model import composed, transforms
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.posture import turned_at
from motiondb.motion.skeleton import Skeleton, lineage
from motiondb.stage.parts import part_of
from motiondb.stage.person.building import person_of
from motiondb.stage.person.cages import Cage, rounding
from motiondb.stage.person.looks import Looks
from tests.support import elsewhere, random_frames, with_other_axes

NECK, TOP, TROUSERS, HANDS, SHOES = 0, -4, -3, -2, -1


@pytest.fixture(scope="module")
def idle(clips):
    return clips["idle"].motion[:20]


@pytest.fixture(scope="module")
def model(idle):
    return person_of(idle, Looks()).model.coarser


def skinned(model, part, motion):
    surface = model.surfaces[part]
    joints = transforms(motion.world_rotations[0], motion.world_positions[0])
    rows = composed(joints[model.joints], model.matrices)[surface.slots]
    places = np.column_stack([surface.places, np.ones(len(surface.places))])
    return np.einsum("vk,vkij,vj->vi", surface.weights, rows, places)


def edges(surface):
    return {*map(tuple, surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist())}


def rim(surface):
    """The vertices at its openings."""
    own = edges(surface)
    return [one for one, other in own if (other, one) not in own]


def covered(model, points, motion):
    """Which points the top winds round."""
    corners = skinned(model, TOP, motion)[model.surfaces[TOP].triangles]
    a, b, c = np.moveaxis(rot.normalized(corners - points[:, None, None]), 2, 0)
    below = 1 + rot.dot(a, b) + rot.dot(b, c) + rot.dot(c, a)
    return np.arctan2(rot.dot(a, rot.cross(b, c)), below).sum(axis=1) > np.pi


def turned(motion, role, axis, degrees):
    return turned_at(motion[:1], motion.skeleton.roles[role], rot.about(axis, np.radians(degrees)))


def assert_sound(model):
    while model:
        for surface in model.surfaces:
            assert np.isfinite(surface.places).all()
            assert surface.weights.min() >= 0
            assert np.allclose(surface.weights.sum(axis=1), 1)
            assert 0 <= surface.slots.min() <= surface.slots.max() < len(model.joints)
        # Euler's number of a sphere is 2, less 1 for each opening. The hands are two pieces.
        for part, euler in ((TOP, 2 - 4), (TROUSERS, 2 - 3), (HANDS, 4 - 2)):
            surface = model.surfaces[part]
            assert len(edges(surface)) == surface.triangles.size
            count = (surface.triangles.size + len(rim(surface))) // 2
            assert len(surface.places) - count + len(surface.triangles) == euler
            assert np.allclose(rot.length(surface.normals), 1)
        assert not rim(model.surfaces[SHOES])
        model = model.coarser


def test_a_subdivided_tube_keeps_its_radius_and_faces_outward():
    angles, cage = np.linspace(0, 2 * np.pi, 8, endpoint=False), Cage(1)
    ring = rounding(8) * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    rings = cage.add(ring + np.outer(range(3), [0, 1, 0])[:, None], np.ones(1))
    cage.join(rings[0], rings[1])
    cage.join(rings[2], rings[1])
    net = cage.nets(3)[-1]
    assert np.allclose(np.hypot(net.points[:, 0], net.points[:, 2]), 1, atol=0.003)
    a, b, c, _ = net.points[net.quads.T, :3]
    assert (rot.dot(rot.cross(b - a, c - a), a) > 0).all()


@pytest.mark.parametrize("size", [0.5, 1, 3])
def test_a_person_of_any_size_is_whole_and_stands_on_the_floor(idle, size):
    skeleton = idle.skeleton.scaled(size, idle.skeleton.space)
    motion = Motion(skeleton, idle.rotations, size * idle.translations, idle.fps)
    model = person_of(motion, Looks()).model
    assert_sound(model.coarser)
    assert skinned(model, SHOES, motion)[:, 1].min() == pytest.approx(0, abs=0.003 * size)
    assert skinned(model, NECK, motion)[:, 1].max() == pytest.approx(1.77 * size, rel=0.025)


def test_the_body_depends_on_neither_the_joints_axes_nor_the_place(idle, model):
    other = with_other_axes(idle, random_frames(idle))
    own = person_of(elsewhere(other), Looks()).model.coarser
    # With no T-pose at zero it is fitted to the mean pose, whose shoulders hang a little.
    for part in (NECK, TOP, TROUSERS):
        assert np.abs(skinned(own, part, other) - skinned(model, part, idle)).max() < 0.015


def test_the_head_matrix_puts_head_space_where_the_head_is_drawn(idle):
    person, pose = person_of(idle, Looks()), turned(idle, "head", [0, 1, 0], 50)
    joint = transforms(pose.world_rotations[0], pose.world_positions[0])[person.head]
    places = person.model.surfaces[NECK].places
    crown = places[:, 1].argmax()
    found = composed(joint, person.head_matrix) @ [*places[crown], 1]
    assert found == pytest.approx(skinned(person.model, NECK, pose)[crown], abs=1e-6)


def test_a_broader_build_is_wider_and_as_tall(idle, model):
    broad = person_of(idle, Looks(build=1)).model.coarser
    for part in (TOP, TROUSERS):
        usual, own = (np.ptp(skinned(one, part, idle), axis=0) for one in (model, broad))
        assert (own[::2] > usual[::2] + 0.01).all()
        assert own[1] == pytest.approx(usual[1], abs=0.01)


@pytest.mark.parametrize(
    ("axis", "degrees"), [((0, 1, 0), 70), ((1, 0, 0), 40), ((1, 0, 0), -40), ((0, 0, 1), 35)]
)
def test_the_neck_stays_in_its_collar_as_the_head_turns(idle, model, axis, degrees):
    pose = turned(turned(idle, "neck", axis, degrees / 2), "head", axis, degrees / 2)
    neck, heights = skinned(model, NECK, pose), model.surfaces[NECK].places[:, 1]
    assert covered(model, neck[heights < -0.18], pose).all()
    assert not covered(model, neck[heights > -0.09][::20], pose).any()


@pytest.mark.parametrize(("axis", "degrees"), [((0, 1, 0), 90), ((0, 1, 0), -90), ((0, 0, 1), 60)])
def test_a_turned_wrist_stays_in_its_cuff(idle, model, axis, degrees):
    pose = turned(idle, "left_wrist", axis, degrees)
    assert covered(model, skinned(model, HANDS, pose)[rim(model.surfaces[HANDS])], pose).all()


@pytest.mark.parametrize("name", ["squats", "side_bends", "twists", "jumping_jacks"])
def test_the_waist_stays_under_the_top(clips, model, name):
    motion, trousers = clips[name].motion, model.surfaces[TROUSERS]
    waist = [at for at in rim(trousers) if trousers.places[at, 1] > trousers.places[:, 1].mean()]
    for frame in range(0, len(motion), len(motion) // 7):
        pose = motion[frame : frame + 1]
        assert covered(model, skinned(model, TROUSERS, pose)[waist], pose).all()


def test_a_skeleton_that_is_not_human_is_refused_with_a_remedy(idle):
    snake = Skeleton(("a", "b", "c"), np.array([-1, 0, 1]), np.tile([0, 0, 0.3], (3, 1)))
    roles = {role: joint for role, joint in idle.skeleton.roles.items() if role != "left_elbow"}
    for motion in (
        Motion(snake, np.tile(rot.IDENTITY, (2, 3, 1)), np.tile(snake.offsets, (2, 1, 1)), 30),
        replace(idle, skeleton=replace(idle.skeleton, roles=roles)),
    ):
        with pytest.raises(MotiondbError, match=r"two arms and two legs.*--rig"):
            person_of(motion, Looks())


@pytest.mark.parametrize("given", [{"build": 1.1}, {"build": np.nan}, {"top": "plaid"}])
def test_looks_refuse_nonsense(given):
    with pytest.raises(MotiondbError):
        Looks(**given)


@pytest.mark.parametrize(
    ("name", "fingers"),
    [
        ("walkers/07_01", 0),
        ("bandai/dataset-2_walk_normal_001", 0),
        ("dialects/xsens_short", 0),
        ("dialects/vicon_fingers_zup", 10),
        ("dialects/soma_one_frame", 10),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_real_rigs_get_a_whole_body_and_their_own_fingers(mocap, name, fingers):
    part = part_of(motiondb.load(mocap / f"{name}.bvh"), Looks())
    model, skeleton = part.model.coarser, part.motion.skeleton
    assert_sound(model)
    hands = model.surfaces[HANDS]
    carriers = set(model.joints[hands.slots[hands.weights > 0.5]].tolist())
    tips = carriers - {
        above for joint in carriers for above in lineage(skeleton.parents, joint)[:-1]
    }
    assert len(tips - set(skeleton.roles.values())) == fingers
