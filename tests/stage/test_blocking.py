import math
from dataclasses import replace

import numpy as np
import pytest

from motiondb.errors import MotiondbError, held_warnings
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton
from motiondb.stage.camera import Camera
from motiondb.stage.camera_sightlines import Sightlines
from motiondb.stage.filming import solve_shots
from motiondb.stage.shots import Shot
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.subjects import Subject
from stage.filmed import corners, subject_of

WIDE = 16 / 9
FPS, SECONDS = 30, 4
OPENING = Shot(kind="over-the-shoulder", subject="Ann", other="Bob", angle=20)  # on the side of +X


@pytest.fixture(scope="module")
def pair(clips):
    """Face to face along Z, so that the sign of X is the side."""
    idle = clips["idle"].motion
    return [subject_of(idle), subject_of(idle, "Bob", math.pi, (0, 1.3))]


def _block(name, x, z, size=(0.5, 1.9, 0.5), shown=(0, SECONDS)):
    """A box that stands on the floor, and is there between the `shown` seconds."""
    times = np.arange(FPS * SECONDS) / FPS
    skeleton = Skeleton(("box",), np.array([-1]), np.zeros((1, 3)))
    turns, places = (
        np.tile(own, (len(times), 1, 1)) for own in (rot.IDENTITY, [x, size[1] / 2, z])
    )
    boxes = np.array([[-np.array(size), size]]) / 2
    there = (shown[0] <= times) & (times < shown[1])
    return Subject(name, Motion(skeleton, turns, places, FPS), boxes, there)


def _filmed(shots, cast):
    with held_warnings() as warnings:
        return solve_shots(shots, cast, SECONDS, WIDE), warnings


def _in_front_of(camera, name="Cy", share=0.5, **settings):
    x, _, z = camera.place - share * camera.focus * camera.axes[2]
    return _block(name, x, z, **settings)


def _overlaps(camera, subject, other):
    """Whether `other` is nearer, and in some of the picture's columns that `subject` is in."""
    own, theirs = (camera.project(corners(one, 2), WIDE).reshape(-1, 3) for one in (subject, other))
    if theirs[:, 2].max() < 0 or theirs[:, 2].min() > own[:, 2].max():
        return False
    return theirs[:, 0].min() < min(own[:, 0].max(), 1) and theirs[:, 0].max() > max(
        own[:, 0].min(), 0
    )


@pytest.mark.parametrize(
    ("x", "z", "hidden", "filled"),
    [(0, 2.01, 1, 0.25), (1, 2.01, 0, 0.25), (0, 5, 0, 0), (0, -1, 0, 0), (0, 0, 1, 1)],
)
def test_a_screen_hides_what_is_behind_it_and_fills_its_share(x, z, hidden, filled):
    """The picture is 4 m wide where the screen, 1 m wide, stands."""
    bodies = [Silhouette(_block("Ann", 0, 4)), Silhouette(_block("Cy", x, z, (1, 9, 0.02)))]
    camera = Camera.aimed([0, 2.5, 0], 0, 0, math.pi / 2, 4)
    seen = Sightlines(bodies[:1], bodies, np.zeros(1), 1).seen(0, camera)
    np.testing.assert_allclose([seen.hidden[0, 1], seen.filled[1]], [hidden, filled])


@pytest.mark.parametrize(
    "shot",
    [
        Shot(start=1, kind="two-shot", subject="Ann", other="Bob", size="medium-long"),
        Shot(start=1, kind="fixed", subject="Ann", size="full"),
        Shot(start=1, subject="Bob", size="medium"),
    ],
)
def test_with_no_angle_the_camera_goes_round_on_its_side_of_the_line(pair, shot):
    before = _filmed([OPENING, shot], pair)[0].at(2)
    cy = _in_front_of(before, shown=(1, SECONDS))
    track, warnings = _filmed([OPENING, shot], [*pair, cy])
    framed = pair if shot.other else [one for one in pair if one.name == shot.subject]
    assert not warnings
    assert track.at(2).place[0] > 0.2
    assert any(_overlaps(before, one, cy) for one in framed)
    assert not any(_overlaps(track.at(2), one, cy) for one in framed)


def test_someone_who_fills_the_picture_beside_the_subject_is_left_out_of_it(pair):
    shot = Shot(subject="Ann", size="full")
    before = _filmed([shot], pair[:1])[0].at(2)
    x, _, z = before.place - 1.5 * before.axes[2] + 0.65 * before.axes[0]
    cy = _block("Cy", x, z)
    assert not _overlaps(before, pair[0], cy)
    assert 0.2 < before.project(corners(cy, 2), WIDE)[..., 0].min() < 0.8
    track, warnings = _filmed([shot], [pair[0], cy])
    across = track.at(2).project(corners(cy, 2), WIDE)[..., 0]
    assert not warnings and (across.min() > 0.9 or across.max() < 0.1)


def test_a_side_that_is_walled_off_is_kept_with_a_warning_unless_it_may_be_crossed(pair):
    cast = [*pair, _block("Rob", 0.8, 0.65, (0.2, 3, 8), shown=(1, SECONDS))]
    shot = Shot(start=1, kind="two-shot", subject="Ann", other="Bob")
    track, warnings = _filmed([OPENING, shot], cast)
    assert track.at(2).place[0] > 0 and len(warnings) == 1
    assert "at 1 s has 'Rob' in the way from 1.0 to 4.0 s, and no angle nearby" in warnings[0]
    track, warnings = _filmed([OPENING, replace(shot, cross_line=True)], cast)
    assert track.at(2).place[0] < 0 and not warnings


@pytest.mark.parametrize("side", [1, -1])
def test_an_opening_shot_takes_the_shoulder_that_is_free(pair, side):
    wall = _block("Rob", side * 2.15, 1.75, (4, 3, 0.1))
    shot = Shot(kind="over-the-shoulder", subject="Ann", other="Bob")
    track, warnings = _filmed([shot], [*pair, wall])
    assert side * track.at(2).place[0] < 0 and not warnings


@pytest.mark.parametrize(
    ("shown", "when"), [((0, 4), "0.0 to 4.0"), ((1, 3), "1.0 to 3.0"), ((1, 1.3), None)]
)
def test_a_given_angle_is_kept_and_the_warning_says_who_and_when(pair, shown, when):
    shot = Shot(subject="Ann", size="full", angle=90)
    before = _filmed([shot], pair)[0].at(2)
    track, warnings = _filmed([shot], [*pair, _in_front_of(before, shown=shown)])
    np.testing.assert_allclose(track.at(2).place, before.place)
    assert len(warnings) == bool(when)
    assert not when or f"has 'Cy' in the way from {when} s. Move them, change" in warnings[0]


@pytest.mark.parametrize("share", [0, 0.5])
def test_someone_hidden_changes_nothing(pair, share):
    shot = Shot(subject="Ann", size="medium")
    before = _filmed([shot], pair)[0].at(2)
    track, warnings = _filmed([shot], [*pair, _in_front_of(before, share=share, shown=(0, 0))])
    np.testing.assert_allclose(track.at(2).place, before.place)
    assert not warnings


def test_a_crowd_gets_no_warning(pair):
    ring = [_block(str(n), math.sin(n / 2), math.cos(n / 2)) for n in range(12)]
    shot = Shot(subject="Ann", size="full", angle=0)
    assert _filmed([shot], [pair[0], *ring[:11]])[1]
    assert not _filmed([shot], [pair[0], *ring])[1]


def test_shown_needs_one_value_for_each_frame(pair):
    with pytest.raises(MotiondbError, match="one for each of its"):
        replace(pair[0], shown=np.ones(3, bool))
