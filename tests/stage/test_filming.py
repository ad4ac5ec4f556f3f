import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb.errors import MotiondbError, MotiondbWarning, held_warnings
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion, turned
from motiondb.motion.skeleton import Skeleton
from motiondb.stage.composition import span_of
from motiondb.stage.filming import solve_shots
from motiondb.stage.shots import KINDS, PAIR_KINDS, SIZES, Shot
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.subjects import Subject
from stage.filmed import corners, is_inside, margin, subject_of, wandering

WIDE = 16 / 9
MOVES = ["walk", "run", "stop_run", "run_corner_left", "squats", "jumping_jacks"]


@pytest.fixture(scope="module")
def pair(clips):
    idle = clips["idle"].motion
    return [subject_of(idle), subject_of(idle, "Bob", math.pi, (0, 1.3))]


@pytest.fixture(scope="module")
def moves(clips):
    return {name: clips[name].motion for name in MOVES}


def _misses(track, shot, framed, aspect, frames):
    """The worst error in place and in size, with a rod at the true mark as the measure."""
    figures, times = [Silhouette(each) for each in framed], frames / framed[0].motion.fps
    close = shot.size in SIZES[:5] if isinstance(shot.size, str) else shot.size > 1
    marks = np.mean([(f.eyes if close else f.middle)(times) for f in figures], axis=0)
    span, worst = max(span_of(shot.size, figure.build) for figure in figures), np.zeros(2)
    for time, mark in zip(times, marks, strict=True):
        camera = track.at(time)
        seen, top = camera.project(np.array([mark, mark + span * camera.axes[1]]), aspect)
        worst = np.maximum(worst, [math.dist(seen[:2], shot.screen), abs(seen[1] - top[1] - 1)])
        assert camera.place[1] > 0
        assert camera.focus == pytest.approx(seen[2], rel=0.03)
    return worst


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(
    move=st.sampled_from(MOVES),
    seed=st.integers(0, 999),
    scale=st.sampled_from([0.5, 1.0, 3.0]),
    size=st.sampled_from(SIZES) | st.floats(0.2, 4),
    angle=st.none() | st.floats(-180, 180),
    pitch=st.none() | st.floats(-30, 60),
    screen=st.tuples(st.floats(0.25, 0.75), st.floats(0.25, 0.75)),
    focal_mm=st.none() | st.floats(24, 135),
    aspect=st.sampled_from([WIDE, 1, 9 / 16, 2.39]),
)
def test_the_subject_lands_within_3_percent_of_its_place_and_size(
    moves, kind, move, seed, scale, aspect, **asked
):
    motion = moves[move][:180]
    subjects = [subject_of(wandering(motion, seed, scale))]
    if kind in PAIR_KINDS:
        subjects.append(subject_of(wandering(motion, seed + 1, scale), "Bob", 0, (scale, 0)))
    shot = Shot(kind=kind, subject=1, **asked)
    with held_warnings() as warnings:
        track = solve_shots([shot], subjects, 3, aspect)
    framed = subjects if kind == "two-shot" else subjects[:1]
    place, size = _misses(track, shot, framed, aspect, np.arange(0, 179, 1.3))
    assert place < 0.03
    assert size < 0.03 or (kind == "two-shot" and "wider than its size" in warnings[-1])
    for time in np.arange(0, 3, 0.2):
        assert not any(is_inside(each, track.at(time).place, time) for each in subjects)


@pytest.mark.parametrize("name", ["locomotion/16_17", "dance/05_02", "martial/135_04"])
def test_a_close_up_holds_real_capture(mocap, name):
    subject = subject_of(motiondb.load(mocap / f"{name}.bvh")[2:])
    shot = Shot(size="close-up", screen=(0.4, 0.35))
    track = solve_shots([shot], [subject], subject.motion.seconds, WIDE)
    assert _misses(track, shot, [subject], WIDE, np.arange(0, len(subject.motion), 3)).max() < 0.03


def test_a_two_shot_with_room_for_both_has_its_size(pair):
    shot = Shot(kind="two-shot", size="medium-long", screen=(0.5, 0.3))
    assert (
        _misses(solve_shots([shot], pair, 2, WIDE), shot, pair, WIDE, np.arange(120)).max() < 0.03
    )


@pytest.mark.parametrize("head", [1.0, 3.5])
def test_sizes_cut_the_body_where_their_names_say(pair, head):
    boxes, roles = pair[0].boxes.copy(), pair[0].motion.skeleton.roles
    boxes[roles["head"]] *= head
    subject = replace(pair[0], boxes=boxes)
    pose = subject.motion.world_positions[0]
    for size, shown, cut in [
        ("close-up", "neck", "left_elbow"),
        ("medium-close-up", "left_shoulder", "pelvis"),
        ("medium", "left_elbow", "left_knee"),
        ("medium-long", "left_hip", "left_ankle"),
    ]:
        camera = solve_shots([Shot(size=size)], [subject], 1, WIDE).at(0)
        inside, outside = camera.project(pose[[roles[shown], roles[cut]]], WIDE)[:, 1]
        assert inside < 1 < outside
        assert 0 < camera.project(corners(subject, 0), WIDE)[..., 1].min() < 0.15


def test_a_number_is_the_share_that_the_standing_body_takes(pair):
    camera = solve_shots([Shot(size=0.5, pitch=0, focal_mm=200)], pair[:1], 1, WIDE).at(0)
    heights = camera.project(corners(pair[0], 0), WIDE)[..., 1]
    assert np.ptp(heights) == pytest.approx(0.5, rel=0.03)


def test_angle_pitch_and_lens_are_as_asked_and_an_orbit_keeps_its_pace(pair):
    shot = Shot(kind="orbit", angle=90, pitch=30, focal_mm=24, orbit_degrees=45, size="long")
    track = solve_shots([shot], pair[:1], 4, WIDE)
    for time, way in ((0, [0.866, 0.5, 0]), (2, [0, 0.5, -0.866])):
        np.testing.assert_allclose(track.at(time).axes[2], way, atol=0.05)
        assert track.at(time).fov == pytest.approx(2 * math.atan(0.5), rel=0.01)


def test_a_profile_has_room_to_look_into(pair):
    camera = solve_shots([Shot(size="close-up", angle=90)], pair[:1], 1, WIDE).at(0)
    eyes = Silhouette(pair[0]).eyes(np.zeros(1))[0]
    here, ahead = camera.project(np.array([eyes, np.add(eyes, [0, 0, 0.1])]), WIDE)[:, 0]
    assert ahead < here and here > 0.58


@pytest.mark.parametrize("name", ["walk", "run"])
@pytest.mark.parametrize("size", [None, "full", "medium", "close-up"])
def test_the_camera_does_not_bob_with_the_steps(clips, name, size):
    subject = subject_of(clips[name].motion)
    track = solve_shots([Shot(size=size)], [subject], 3, WIDE)
    cameras = [track.at(frame / 60) for frame in range(180)]
    head = subject.motion.world_positions[:180, subject.motion.skeleton.roles["head"]]
    shake = rot.length(np.diff([camera.place for camera in cameras], 2, axis=0)).mean()
    assert shake < 0.05 * rot.length(np.diff(head, 2, axis=0)).mean()
    if size in (None, "full"):
        assert np.ptp([camera.axes for camera in cameras], axis=0).max() < 1e-3


def test_someone_lying_down_is_held_whole_and_their_face_is_seen_from_above(pair):
    lying = replace(pair[0], motion=turned(pair[0].motion, rot.about([1, 0, 0], -1.5)))
    assert margin(solve_shots([], [lying], 1, 9 / 16).at, [lying], 1, 9 / 16) > 0.02
    camera = solve_shots([Shot(size="close-up")], [lying], 1, WIDE).at(0.5)
    assert camera.axes[2, 1] > 0.6
    assert camera.fov == pytest.approx(
        solve_shots([Shot(size="close-up")], pair[:1], 1, WIDE).at(0.5).fov, rel=0.05
    )


def test_a_tripod_stays_put_and_holds_the_runner(clips):
    runner = [subject_of(clips["run_corner_left"].motion)]
    track = solve_shots([Shot(kind="fixed")], runner, 4, WIDE)
    np.testing.assert_allclose(track.at(0).place, track.at(3.3).place)
    assert track.at(0).fov == pytest.approx(track.at(3.3).fov)
    assert margin(track.at, runner, 4, WIDE) > 0


@settings(max_examples=8)
@given(
    st.lists(st.sampled_from(MOVES), min_size=1, max_size=5),
    st.integers(0, 999),
    st.sampled_from([WIDE, 9 / 16]),
    st.booleans(),
)
def test_the_default_holds_everyone_and_never_swings(moves, names, seed, aspect, roles):
    motions = [wandering(moves[name][:150], seed + i) for i, name in enumerate(names)]
    if not roles:
        motions = [replace(each, skeleton=replace(each.skeleton, roles={})) for each in motions]
    subjects = [subject_of(each, str(i), at=(1.2 * i, 0)) for i, each in enumerate(motions)]
    track = solve_shots([], subjects, 3, aspect)
    assert margin(track.at, subjects, 3, aspect) > 0.02
    assert np.ptp([track.at(time).axes for time in range(4)], axis=0).max() < 1e-6


def test_the_default_is_a_three_quarter_view_with_the_body_at_two_thirds(clips):
    walker = subject_of(clips["walk"].motion)
    camera = solve_shots([], [walker], 6, WIDE).at(3)
    x, y, z = camera.axes[2]
    assert 25 < abs(math.degrees(math.atan2(x, z))) < 60 and 0.05 < y < 0.3
    assert 0.6 < np.ptp(camera.project(corners(walker, 3), WIDE)[..., 1]) < 0.72


@pytest.mark.parametrize("seconds", [0, 0.01, 2])
@pytest.mark.parametrize("size", [None, "close-up"])
def test_one_frame_of_one_bare_joint_is_filmed(seconds, size):
    skeleton = Skeleton(("dot",), np.array([-1]), np.zeros((1, 3)))
    motion = Motion(skeleton, rot.IDENTITY[None, None], np.array([[[2.0, 0, 3]]]), 30)
    dot = Subject("dot", motion, np.full((1, 2, 3), np.nan))
    camera = solve_shots([Shot(size=size)], [dot], seconds, WIDE).at(seconds)
    assert camera.place[1] > 0
    assert np.abs(camera.project(motion.translations[0, 0], WIDE)[:2] - 0.5).max() < 0.2


@pytest.mark.parametrize(
    ("shots", "message"),
    [
        ([Shot(subject="Bobb")], "Did you mean 'Bob'"),
        ([Shot(subject=3)], "from 1 to 2"),
        ([Shot(kind="two-shot", subject="bob", other=2)], "twice"),
        ([Shot(), Shot()], "two shots start at 0"),
    ],
)
def test_shots_that_do_not_fit_the_cast_are_refused(pair, shots, message):
    with pytest.raises(MotiondbError, match=message):
        solve_shots(shots, pair, 1, WIDE)


def test_a_shot_after_the_end_is_left_out(pair):
    with pytest.warns(MotiondbWarning, match="left out"):
        assert solve_shots([Shot(start=0.5), Shot(start=9)], pair, 1, WIDE).cuts == (0.5,)
