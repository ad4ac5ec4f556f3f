import math

import numpy as np
import pytest

from motiondb.errors import MotiondbWarning
from motiondb.motion import rotations as rot
from motiondb.stage.filming import solve_shots
from motiondb.stage.shots import Shot
from motiondb.stage.silhouettes import Silhouette
from stage.filmed import is_inside, subject_of

WIDE = 16 / 9


@pytest.fixture(scope="module")
def pair(clips):
    """Face to face along Z, so that the sign of X is the side."""
    idle = clips["idle"].motion
    return [subject_of(idle), subject_of(idle, "Bob", math.pi, (0, 1.3))]


def _eyes(track, subjects, time):
    eyes = np.concatenate([Silhouette(each).eyes(np.array([time])) for each in subjects])
    return track.at(time).project(eyes, WIDE)


@pytest.mark.parametrize("side", [1, -1])
def test_a_conversation_keeps_to_the_side_it_began_on(pair, side):
    shots = [
        Shot(angle=0, kind="two-shot") if side > 0 else Shot(angle=180, kind="two-shot"),
        Shot(start=1, kind="over-the-shoulder", subject="Ann"),
        Shot(start=2, kind="over-the-shoulder", subject="Bob"),
        Shot(start=3, subject=1, size="close-up"),
        Shot(start=4, subject=2, kind="fixed"),
        Shot(start=5, kind="two-shot", subject=2),
        Shot(start=6),
    ]
    track = solve_shots(shots, pair, 7, WIDE)
    assert track.cuts == (1, 2, 3, 4, 5, 6)
    assert len({np.sign(track.at(time).place[0]) for time in np.arange(0, 7, 0.25)}) == 1


@pytest.mark.parametrize("kind", ["two-shot", "over-the-shoulder"])
@pytest.mark.parametrize("alone", ["Ann", "Bob"])
@pytest.mark.parametrize("angle", [70, -70])
def test_the_first_shot_of_a_pair_keeps_the_side_of_one_of_them_alone(pair, kind, alone, angle):
    shots = [Shot(subject=alone, size="long", angle=angle), Shot(start=1, kind=kind)]
    track = solve_shots(shots, pair, 2, WIDE)
    assert track.at(0.5).place[0] * track.at(1.5).place[0] > 0


def test_over_a_shoulder_both_heads_are_seen_and_the_other_is_nearer(pair):
    track = solve_shots([Shot(kind="over-the-shoulder", other="Bob")], pair, 2, WIDE)
    ann, bob = _eyes(track, pair, 1)
    assert 0.05 < min(ann[0], bob[0]) < 0.4 and 0.6 < max(ann[0], bob[0]) < 0.95
    assert bob[2] < 0.7 * ann[2]


def test_an_angle_across_the_line_is_mirrored_unless_it_may_cross(pair):
    def after(*between, **settings):
        last = Shot(start=3, subject=1, size="medium", angle=-50, **settings)
        shots = [Shot(kind="over-the-shoulder", angle=15), *between, last]
        x, _, z = solve_shots(shots, pair, 5, WIDE).at(4.5).place
        return math.degrees(math.atan2(x, z))

    with pytest.warns(MotiondbWarning, match="mirrored"):
        assert after() == pytest.approx(50, abs=10)
    orbit = Shot(start=1, kind="orbit", subject=1, angle=90, orbit_degrees=90)
    for angle in (after(cross_line=True), after(ease_seconds=1), after(orbit)):
        assert angle == pytest.approx(-50, abs=10)


def test_a_walker_keeps_its_direction_on_screen(clips):
    shots = [Shot(angle=-90), Shot(start=2, size="medium"), Shot(start=4, angle=60)]
    with pytest.warns(MotiondbWarning, match="at 4 s would cross"):
        track = solve_shots(shots, [subject_of(clips["walk"].motion)], 6, WIDE)
    assert all(track.at(time).axes[0, 2] > 0.1 for time in (1, 3, 5))


def test_an_eased_move_goes_around_with_no_jump(pair):
    front, back = Shot(size="close-up", angle=0), Shot(size="medium", angle=180)
    eased = Shot(start=1.007, size="medium", angle=180, ease_seconds=2)
    track, times = solve_shots([front, eased], pair[:1], 4, WIDE), np.arange(0, 4, 0.004)
    cameras = [track.at(time) for time in times]
    places = np.array([camera.place for camera in cameras])
    assert track.cuts == ()
    assert rot.length(places[:, ::2]).min() > 1.2
    assert np.abs(np.diff(places, 2, axis=0)).max() < 1e-3
    assert np.abs(np.diff([camera.axes for camera in cameras], 2, axis=0)).max() < 1e-3
    alone = solve_shots([back], pair[:1], 4, WIDE)
    np.testing.assert_allclose(track.at(3.5).place, alone.at(3.5).place, atol=0.05)


def test_a_move_between_two_faces_never_shows_neither(pair):
    shots = [Shot(kind="over-the-shoulder", subject=n, start=n - 1, ease_seconds=2) for n in (1, 2)]
    track = solve_shots(shots, pair, 4, WIDE)
    for time in np.arange(1, 3, 0.25):
        assert np.abs(_eyes(track, pair, time)[:, 0] - 0.5).min() < 0.4


def test_the_camera_rises_over_someone_who_walks_through_its_place(clips, pair):
    shot = Shot(subject=1, size="close-up", angle=90)
    x, _, z = solve_shots([shot], pair[:1], 4, WIDE).at(2).place
    walker = subject_of(clips["walk"].motion, "Cy", at=(x, z - 2.5))
    times = np.arange(0, 4, 1 / 30)
    for cast, hit in ((pair[:1], True), ([pair[0], walker], False)):
        track = solve_shots([shot], cast, 4, WIDE)
        assert any(is_inside(walker, track.at(time).place, time) for time in times) == hit
