import copy
import math

import numpy as np
import pytest

from motiondb import Handling, Intent, Matcher, MotiondbError, Pose
from motiondb.diagnostics.measures import acceleration
from steering import DT, FEET, clips_of, going, mean_velocity, places, run, slide


@pytest.mark.parametrize(("speed", "degrees"), [(0.4, 0), (1.05, 100), (2.1, -170), (3.4, 45)])
def test_speeds_between_the_captured_ones_are_reached_in_any_direction(db, speed, degrees):
    poses = run(Matcher(db), (5, intent := going(speed, degrees)))
    np.testing.assert_allclose(mean_velocity(poses[-120:]), intent.velocity, atol=0.06)
    assert abs(np.median([pose.facing for pose in poses[-120:]]) - degrees) < 8
    assert np.hypot(*(poses[-1].steered_place - poses[-1].place)) <= 0.16


def test_tempo_makes_up_a_speed_that_one_clip_lacks(walks):
    slow, quick = (run(Matcher(walks), (4, going(speed)))[-1].tempo for speed in (0.9, 1.6))
    assert 0.75 <= slow < 0.92 and 1.15 < quick <= 4 / 3


def test_the_wrong_gait_is_left_though_no_pose_leads_out_of_it(walks):
    poses = run(Matcher(walks), (2, going(1.2)), (2, going(2.8, 120)), (2, going(1.2, 0)))
    assert [clips_of(walks, [poses[at]])[0] for at in (119, 200, 330)] == [
        "walk.bvh",
        "run.bvh",
        "walk.bvh",
    ]


@pytest.mark.parametrize("which", ["db", "walks"])
def test_a_released_stick_leaves_it_standing_for_good(which, request):
    db = request.getfixturevalue(which)
    poses = run(Matcher(db), (2, going(3)), (4, Intent()), (30, Intent()))[360:]
    assert np.ptp(places(poses, *FEET), axis=0).max() < 0.02
    assert np.ptp([pose.facing for pose in poses]) < 10
    assert places(poses, "left_toe", "right_toe")[..., 1].max() - db.floor < 0.06
    assert places(poses, "head")[..., 1].min() > 0.95 * places(poses, "head")[..., 1].max()
    assert places(poses, "left_wrist")[..., 1].max() < places(poses, "chest")[..., 1].min()
    assert (poses[-1].frame == -1) == (which == "walks")


def test_locking_holds_the_feet_that_steering_would_drag(db):
    script = [(1.2, going(speed, 80 * n)) for n, speed in enumerate((1.05, 0.5, 2.2, 1.4, 0))]
    locked, free = (
        run(Matcher(db, handling=Handling(foot_locking=on)), *script) for on in (True, False)
    )
    assert slide(locked) < 0.02 and slide(free) > 5 * slide(locked)


def test_jumps_interrupted_at_any_time_do_not_pop(db):
    rng = np.random.default_rng(0)
    script = [
        (rng.integers(1, 12) * DT, going(rng.choice([0, 1, 3]), rng.uniform(-180, 180)))
        for _ in range(120)
    ]
    poses = run(Matcher(db), *script)
    captured = max(acceleration(db.take(c.start, c.stop).placed()).max() for c in db.clips)
    assert poses[-1].jumps > 30
    assert acceleration(Pose.as_motion(poses, 60)).max() < 1.2 * captured


def test_a_jump_keeps_the_pose_and_its_velocity(db):
    matcher, dt = Matcher(db), 1e-3
    run(matcher, (2, going(1.2)))
    poses = run(matcher, (3 * dt, going(1.2)), (3 * dt, going(1.2, tags="run")), dt=dt)
    assert poses[-1].jumps == poses[0].jumps + 1
    velocities = np.diff([pose.world_positions for pose in poses], axis=0) / dt
    assert np.abs(np.diff(velocities, axis=0)).max() < 0.15 * np.abs(velocities).max()


@pytest.mark.parametrize("dt", [1 / 500, 1 / 144, 1 / 30, 0.25, 2.0])
def test_any_time_step_goes_much_the_same_way(db, dt):
    script = (2, going(1.3)), (2, going(2.8, 70)), (2, Intent())
    usual, own = (run(Matcher(db), *script, dt=step) for step in (DT, dt))
    assert np.hypot(*(own[-1].place - usual[-1].place)) < 0.6
    assert dt > 0.1 or slide(own, dt) < 0.04


def test_a_step_of_no_time_changes_nothing(db):
    matcher, other = Matcher(db), Matcher(db)
    before = run(matcher, (1, going(1.2)))[-1]
    np.testing.assert_array_equal(
        matcher.step(going(1.2), 0).world_positions, before.world_positions
    )
    after, unbroken = (
        run(matcher, (1, going(3)))[-1],
        run(other, (1, going(1.2)), (1, going(3)))[-1],
    )
    np.testing.assert_array_equal(after.world_positions, unbroken.world_positions)


def test_world_transforms_are_those_of_the_local_ones(db):
    poses = run(Matcher(db, place=(3, -2), facing=70), (1, going(2, 30)))
    motion = Pose.as_motion(poses, 60)
    np.testing.assert_allclose(
        motion.world_positions, [p.world_positions for p in poses], atol=1e-9
    )
    np.testing.assert_allclose(
        motion.world_rotations, [p.world_rotations for p in poses], atol=1e-9
    )
    np.testing.assert_allclose(poses[0].place, (3, -2), atol=0.01)
    assert poses[0].facing == pytest.approx(70, abs=1)


def test_tags_switch_at_once_and_a_tag_that_cannot_stand_still_stops(db):
    poses = run(
        Matcher(db),
        (2, going(2, tags="walk and not run")),
        (2, going(2, tags="run and not walk")),
        (4, Intent(tags="turn")),
    )
    frames = np.rint([pose.frame for pose in poses]).astype(int)
    assert not db.tagged("run")[frames[:120]].any() and db.tagged("run")[frames[120:240]].all()
    assert np.hypot(*mean_velocity(poses[-60:])) < 0.02


def test_everyday_motion_has_no_exercise(db):
    rng = np.random.default_rng(1)
    poses = run(
        Matcher(db),
        *[(2, going(rng.choice([0, 0, 0.3, 2]), rng.uniform(0, 360))) for _ in range(15)],
    )
    heights = places(poses, "pelvis", "left_wrist", "right_wrist", "head")[..., 1]
    assert (heights[:, 1:3].max(axis=1) < heights[:, 3]).all() and heights[:, 0].min() > 0.75


@pytest.mark.parametrize("mean", [0.08, 0.1, 0.12])
def test_noise_at_the_edge_of_the_dead_zone_makes_no_tremble(db, mean):
    matcher, noise = Matcher(db), np.random.default_rng(0).normal(0, 0.02, (600, 2))
    assert [matcher.step(Intent(own + np.array([0, mean])), DT) for own in noise][-1].jumps < 20


def test_it_turns_on_the_spot_by_steps(walks):
    poses = run(Matcher(walks), (4, Intent(facing=120)))
    assert poses[-1].facing == pytest.approx(120, abs=5) and np.hypot(*poses[-1].place) < 0.15
    assert slide(poses) < 0.02 and np.ptp(places(poses, "left_toe")[..., 1]) > 0.03


def test_the_velocity_comes_before_a_facing_that_the_capture_lacks(db):
    poses = run(Matcher(db), (4, going(1.2, facing=180)))
    np.testing.assert_allclose(mean_velocity(poses[-90:]), (0, 1.2), atol=0.06)


@pytest.mark.parametrize(
    "ground",
    [
        lambda x, z: 1 + 0.3 * z,
        lambda x, z: 0.2 * x - 0.25 * z,
        lambda x, z: 0.2 * math.sin(z),
        lambda x, z: np.linalg.norm([x, z + 9]) / 9,
    ],
    ids=["up", "down and across", "a point at a time", "one number for an array"],
)
def test_feet_and_pelvis_follow_the_ground(db, ground):
    script = (4, going(1.2)), (3, Intent())
    poses, level = run(Matcher(db, ground=ground), *script), run(Matcher(db), *script)

    def heights(own, height):
        points = places(own, *FEET, "pelvis")
        return points[..., 1] - np.vectorize(height)(points[..., 0], points[..., 2])

    above, usual = heights(poses, ground), heights(level, lambda x, z: 0.0)
    lowest = above[:, :4].min(axis=1) - usual[:, :4].min(axis=1)
    assert np.abs(lowest).max() < 0.035 and np.abs(lowest).mean() < 0.01
    assert (above - usual)[:, 4].min() > -0.15 and (above - usual)[:, 4].max() < 0.03
    assert slide(poses) < 0.03


def test_the_nearest_frame_to_a_pose_is_like_the_one_that_plays(db):
    pose = run(Matcher(db, place=(4, 1), ground=lambda x, z: 2.0), (3, going(1.2, 130)))[-1]
    (best,) = db.nearest(pose)
    assert (
        best.cost < 0.2
        and np.abs(db.positions[best.frame] - db.positions[round(pose.frame)]).max() < 0.06
    )


def test_a_shift_moves_it_whole(db):
    matcher = Matcher(db)
    run(matcher, (1, going(1.2)))
    other = copy.deepcopy(matcher)
    other.shift((5, -3))
    moved, own = (run(one, (1, going(2, 50)))[-1].world_positions for one in (other, matcher))
    np.testing.assert_allclose(moved - own, np.tile([5, 0, -3], (len(own), 1)), atol=1e-3)


def test_weights_and_bias_change_the_choice_without_a_rebuild(db):
    def played(**handling):
        return clips_of(db, run(Matcher(db, handling=Handling(**handling)), (4, going(1.2))))

    usual = played()[-1]
    assert usual not in played(bias={usual: math.inf})
    assert played(bias={"walk_fast": -50})[-1] == "walk_fast.bvh"
    blind = Matcher(db, handling=Handling(weights={"path": 0}))
    run(blind, (1, going(1.2)))
    assert all(one.costs["path"] == 0 for one in blind.explain().candidates)


def test_a_decision_names_the_frame_that_was_jumped_to_and_its_costs_add_up(db):
    matcher, jumps, reasons = Matcher(db), 0, set()
    for intent in (
        going(1.2),
        going(3, 90),
        going(3, 90, tags="walk"),
        Intent(),
        Intent(action="squats"),
    ):
        for _ in range(150):
            pose, decision = matcher.step(intent, DT), matcher.explain(3)
            reasons.add(decision.reason)
            if pose.jumps > jumps:
                best = decision.candidates[0]
                assert decision.jumped and best.frame == pose.frame and best.cost < decision.limit
                assert 0 <= best.bias < 10 and best.cost == pytest.approx(
                    sum(best.costs.values()) + best.bias, abs=1e-5
                )
            elif not decision.jumped:
                assert decision.candidates[0].cost >= decision.limit
            jumps = pose.jumps
    assert reasons == {"search", "stick", "end", "tags", "action"}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda db: Matcher(db).step(Intent((1, math.nan)), DT), "two numbers"),
        (lambda db: Matcher(db).step(Intent((1, 2, 3)), DT), "two numbers"),
        (lambda db: Matcher(db).step(Intent(facing=math.inf), DT), "degrees or None"),
        (lambda db: Matcher(db).step((0, 1), DT), "Intent"),
        (lambda db: Matcher(db).step(Intent(), -1), "dt is -1"),
        (lambda db: Matcher(db).step(Intent(), math.nan), "dt is nan"),
        (lambda db: Matcher(db).step(Intent(tags="wlak"), DT), "Did you mean 'walk'"),
        (lambda db: Matcher(db).step(Intent(tags="idle and run and gentle"), DT), "no stretch"),
        (lambda db: Matcher(db).step(Intent(action="squat"), DT), "squats"),
        (lambda db: Matcher(db, place=(1, 2, 3)), "two numbers"),
        (lambda db: Matcher(db, ground=lambda x, z: x * math.nan), "height at"),
        (lambda db: Matcher(db, ground=0.5), "no function"),
        (lambda db: Matcher("db.h5"), "open_database"),
        (lambda db: Handling(tempo=(1.2, 1.1)), "least tempo"),
        (lambda db: Handling(weights={"pth": 1}), "Did you mean 'path'"),
    ],
)
def test_nonsense_is_refused_in_words(db, call, words):
    with pytest.raises(MotiondbError, match=words):
        call(db)
