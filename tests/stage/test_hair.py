from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import motiondb
from motiondb.errors import MotiondbError
from motiondb.formats.model import composed, smooth_normals
from motiondb.stage.face import landmarks
from motiondb.stage.face.sculpt import MM, Sculpt
from motiondb.stage.hair import chains, scalp
from motiondb.stage.hair.grooming import groom_of
from motiondb.stage.hair.mesh import hair_surface
from motiondb.stage.hair.physics import USUAL_SHOULDERS, Hairdo
from motiondb.stage.hair.styles import STYLES, Hair
from motiondb.stage.parts import part_of
from motiondb.stage.person.looks import Looks

STILL = np.eye(3, 4)
FEW = 70  # guides, which is not a whole number of the kernel's blocks


def hairdo(style="long", seed=0, **more):
    own = Hairdo(Hair(style=style, strands=FEW, **more), seed)
    own.step(0, STILL, USUAL_SHOULDERS)
    return own


def carry(own, head, dt=1 / 60, wind=(0, 0, 0)):
    own.step(dt, head, USUAL_SHOULDERS @ head[:, :3].T + head[:, 3], wind)
    return own.strands().guides


def hold(own, seconds, head=STILL, wind=(0, 0, 0)):
    return carry(own, head, seconds, wind)


def posed(turn=(0, 0, 0), place=(0, 0, 0)):
    return np.column_stack([Rotation.from_rotvec(turn).as_matrix(), place])


def thrashing(time):
    turn = np.array([0.9, 1.6, 0.6]) * np.sin(time * np.array([11, 7, 13]))
    return posed(turn, 0.2 * np.sin(time * np.array([5, 9, 8])))


def lengths(points):
    return np.linalg.norm(np.diff(points, axis=1), axis=-1)


def assert_sound(own, frames):
    """Against the sculpted head itself, which the kernel knows only by a map."""
    rest = own.groom.points[:FEW]
    assert max(abs(lengths(guides) / lengths(rest) - 1).max() for guides in frames) < 1e-3
    frames = np.array(frames)
    assert (frames[:, :, 0] == rest[:, 0]).all()
    places = np.append(frames[:, :, 1:], (frames[:, :, 1:] + frames[:, :, :-1]) / 2).reshape(-1, 3)
    near = (places @ scalp.NECK_CUT < 0.95) & (scalp.skin().height(places) < 0.01)
    assert Sculpt(Looks().build).distance(places[near] * MM).min() > 0


@pytest.mark.parametrize("fps", [24, 50, 120])
@pytest.mark.parametrize("style", STYLES)
def test_strands_keep_their_length_and_stay_out_of_a_thrashing_head(style, fps):
    own = hairdo(style, stiffness=0)
    frames = [carry(own, thrashing(at / fps), 1 / fps, (6, 0, 6)) for at in range(fps)]
    assert_sound(own, frames[:: fps // 24])


@cache
def danced(path):
    part = part_of(motiondb.load(path), Looks())
    joints = part.joints_at(np.arange(2, 4, 1 / 120))
    shoulders = [part.motion.skeleton.joint(f"{side}_shoulder") for side in ("left", "right")]
    heads = composed(joints[:, part.person.head], part.person.head_matrix)
    return list(zip(heads, joints[:, shoulders][..., 3], strict=True))


@pytest.mark.parametrize(("style", "fps"), [("long", 24), ("bob", 60), ("ponytail", 120)])
def test_strands_keep_their_length_and_stay_out_of_a_dancers_head(mocap, style, fps):
    own, frames = Hairdo(Hair(style=style, strands=FEW)), []
    for head, shoulders in danced(mocap / "dance" / "05_06.bvh")[:: 120 // fps]:
        own.step(1 / fps, head, shoulders)
        frames.append(own.strands().guides)
    assert_sound(own, frames)


@pytest.mark.parametrize("style", STYLES)
def test_hair_starts_at_rest_and_clear_of_the_eyes(style):
    own = hairdo(style)
    start = own.strands().guides
    assert abs(np.diff([start, *(carry(own, STILL) for _ in range(30))], axis=0)).max() < 1e-4
    places = np.linspace(0, 1, 5)[:, None, None, None] * np.diff(start, axis=1) + start[:, :-1]
    x, y, z = places.reshape(-1, 3).T
    assert not ((abs(x) < landmarks.EYE[0] + 0.02) & (abs(y) < 0.015) & (z > -0.02)).any()


def test_hair_lags_behind_a_head_that_speeds_up():
    own = hairdo()
    start = own.strands().guides
    for at in range(1, 13):
        guides = carry(own, posed(place=(2 * (at / 60) ** 2, 0, 0)))
    assert (guides - start)[:, -1, 0].mean() < -0.02


def test_a_ponytail_hangs_down_from_a_tilted_head():
    own = hairdo("ponytail", stiffness=0)
    for at in range(30):
        carry(own, head := posed((0, 0, at / 30)))
    hold(own, 4, head)
    strands = own.strands()
    way = np.diff(strands.in_world(strands.guides)[:, -3:], axis=1).sum(axis=(0, 1))
    assert way[1] / np.linalg.norm(way) < -0.95


def test_wind_blows_limp_hair_farther_than_stiff_hair():
    def blown(stiffness):
        own = hairdo("bob", stiffness=stiffness)
        start = own.strands().guides
        return (hold(own, 1, wind=(4, 0, 0)) - start)[:, -1, 0].mean()

    assert blown(0) > 2 * blown(1) > 0


def test_hair_that_is_blown_at_a_shoulder_stays_out_of_it():
    own, least = hairdo(), np.inf
    for _ in range(60):
        places = carry(own, STILL, wind=(3, -3, 1))
        cores = np.clip(places, USUAL_SHOULDERS[1], USUAL_SHOULDERS[0])
        least = min(least, np.linalg.norm(places - cores, axis=-1).min())
    assert 0.95 < least / chains.SHOULDER_RADIUS < 1.3


def test_the_frame_rate_does_not_change_a_steady_turn():
    def turned(fps):
        own = hairdo()
        return [carry(own, posed((0, 4 * at / fps, 0)), 1 / fps) for at in range(1, fps + 1)][-1]

    assert abs(turned(24) - turned(120)).max() < 1e-3


def test_the_seed_chooses_the_gusts():
    first, again, other = (hold(hairdo(seed=seed), 1, wind=(5, 0, 0)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert abs(first - other).max() > 0.01


def test_a_head_that_jumps_takes_its_hair_along():
    own = hairdo()
    start = own.strands().guides
    assert abs(carry(own, posed((0, 2, 0), (9, 0, 0))) - start).max() < 0.003


def test_longer_hair_reaches_lower():
    short, long = (groom_of(Hair(length=own, strands=FEW)).points for own in (0.2, 0.5))
    assert short[..., 1].min() - long[..., 1].min() == pytest.approx(0.3, abs=0.03)


def test_the_mesh_faces_outwards_and_has_the_hairs_colour():
    surface = hair_surface(Hair(colour="#ff0000", strands=FEW))
    facing = (smooth_normals(surface.places, surface.triangles) * surface.normals).sum(axis=1)
    assert np.median(facing) > 0.9
    assert surface.material.colour == pytest.approx((1, 0, 0, 1))
    assert 0 <= surface.uvs.min() < surface.uvs.max() <= 1


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"style": "bobb"}, "bob"),
        ({"length": 3}, "length"),
        ({"stiffness": float("nan")}, "stiffness"),
        ({"strands": 60.5}, "whole"),
        ({"colour": "blondish"}, "blondish"),
    ],
)
def test_nonsense_settings_are_refused(settings, told):
    with pytest.raises(MotiondbError, match=told):
        Hair(**settings)


@pytest.mark.parametrize("head", [np.zeros((3, 4)), np.eye(4), STILL * np.nan])
def test_a_head_that_is_no_transform_is_refused(head):
    with pytest.raises(MotiondbError, match="finite"):
        hairdo().step(0.01, head, USUAL_SHOULDERS)
