import warnings
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import FollowCurves, FollowPath, MotiondbWarning, query, stitch
from motiondb.decode.constraint import Demands, Tracked
from motiondb.decode.follow_curves import measure_curves
from motiondb.decode.follow_path import course_walked, path_gaps
from motiondb.diagnostics import measures
from motiondb.motion.space import Space
from motiondb.plan.plan import Fit
from motiondb_preprocessing import build

AROUND = np.linspace(0, 2 * np.pi, 100)
PATHS = {
    "line": [(2, 1), (-4, -3)],
    "circle": 2 * np.column_stack([np.sin(AROUND), np.cos(AROUND)]),
    "square": [(0, 0), (0, 4), (4, 4), (4, 0), (0, 0)],
}
FREE = np.nan


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("name", PATHS)
def test_a_path_is_walked_from_end_to_end_at_its_speed(db, name, greedy):
    path = FollowPath(PATHS[name], speed=1.25)
    with warnings.catch_warnings(action="ignore" if greedy else "error"):
        motion = stitch(query(db, path, greedy=greedy))
    assert motion.seconds == pytest.approx(path.target.marks[-1] / 1.25, abs=0.05)
    assert path_gaps(motion, path.target).mean() < 0.02
    np.testing.assert_allclose(
        course_walked(motion)[[0, -1]], np.array(PATHS[name])[[0, -1]], atol=0.06
    )
    assert measures.foot_slide(motion).mean() < 0.03


@pytest.mark.parametrize("speed", [0.6, 1.0, 1.7, 3.3])
def test_tempo_meets_a_pace_between_the_captured_ones_and_stays_in_range(db, speed):
    plan = query(db, FollowPath([(0, 0), (0, 8 * speed)], speed=speed))
    speeds = measure_curves(stitch(plan), ["speed"])[30:-30]
    np.testing.assert_allclose(speeds, speed, rtol=0.1)
    assert all(0.75 <= tempo <= 1.3334 for piece in plan.pieces for tempo in piece.tempo)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_reversal_does_not_stall_the_walk(db):
    walked = course_walked(stitch(query(db, FollowPath([(0, 0), (0, 4), (0, 0)], speed=1.2))))
    assert (walked[:, 1].max(), walked[-1, 1]) == (
        pytest.approx(4, abs=0.25),
        pytest.approx(0, abs=0.05),
    )


def test_a_timed_path_can_stand_and_wait(db):
    motion = stitch(query(db, FollowPath([(0, 0), (0, 4), (0, 4), (0, 8)], times=[0, 4, 7, 11])))
    np.testing.assert_allclose(course_walked(motion)[[300, 360, -1], 1], [4, 4, 8], atol=0.15)


def test_a_wait_is_spent_standing_and_is_no_miss_of_the_speed(db):
    plan = query(db, FollowPath([(0, 0), (0, 5), (4, 5)], speed=1.2), seconds=18)
    waiting = measure_curves(stitch(plan)[570:], ["left_wrist.y", "right_wrist.y", "pelvis.y"])
    assert np.ptp(waiting, axis=0).max() < 0.08
    assert waiting[:, :2].max() < 1.0


def test_a_path_wins_over_a_speed_curve_that_outlasts_it(db):
    with pytest.warns(MotiondbWarning, match="the path has ended by then"):
        plan = query(db, FollowPath([(0, 0), (0, 6)]), FollowCurves([0, 9], {"speed": [1.2, 1.2]}))
    np.testing.assert_allclose(course_walked(stitch(plan))[-1], [0, 6], atol=0.1)


@pytest.mark.parametrize(
    ("times", "values", "seconds", "message"),
    [
        ([0, 1, 1.1, 1.2, 2], [0.9, 0.9, 1.9, 0.9, 0.9], None, "off by up to"),
        ([0, 3], [FREE, 1.9], 2, "asked for until 3 s"),
    ],
)
def test_a_brief_miss_or_a_curve_that_is_cut_off_is_not_silent(db, times, values, seconds, message):
    with pytest.warns(MotiondbWarning, match=message):
        query(db, FollowCurves(times, {"left_wrist.y": values}), seconds=seconds)


def test_a_path_is_in_the_axes_of_a_source_with_z_up(clips, tmp_path):
    walk = clips["walk"].motion
    motiondb.save(
        replace(walk, skeleton=replace(walk.skeleton, space=Space(1, "z"))), tmp_path / "a.bvh"
    )
    (tmp_path / "path.csv").write_text("x,y\n1,2\n4,6\n")
    db = build(tmp_path)
    motiondb.save(stitch(query(db, FollowPath.read(tmp_path / "path.csv"))), tmp_path / "o.npz")
    pelvis = np.load(tmp_path / "o.npz")["positions"][[0, -1], 0]
    np.testing.assert_allclose(pelvis, [[1, 2, 0.93], [4, 6, 0.93]], atol=0.08)
    (tmp_path / "path.csv").write_text("x,z\n1,2\n4,6\n")
    with pytest.raises(motiondb.MotiondbError, match="Name the columns x and y"):
        query(db, FollowPath.read(tmp_path / "path.csv"))


def test_the_curves_of_a_clip_find_that_clip(db, clips):
    plan = query(db, FollowCurves.of(clips["squats"].motion[30:400]))
    assert [(piece.source, piece.tempo) for piece in plan.pieces] == [("squats.bvh", (1.0,))]
    assert plan.pieces[0].start == pytest.approx(0.5)
    assert len(stitch(plan)) == 370


@pytest.mark.parametrize("tempo", [0.75, 1.3])
def test_curves_at_another_tempo_are_met_by_playing_the_clip_at_that_tempo(db, clips, tempo):
    curves = FollowCurves.of(replace(clips["squats"].motion[30:400], fps=60 * tempo))
    plan = query(db, curves)
    assert max(fit.error for fit in plan.fits if fit.unit == "degrees") < 3


@pytest.mark.parametrize(
    ("channel", "value", "within"),
    [
        ("left_knee.angle", 100, 8),
        ("RightArm.angle", 150, 8),
        ("left_wrist.y", 1.9, 0.05),
        ("left_ankle.x", 0.3, 0.05),
        ("right_wrist.z", 0.55, 0.06),
    ],
)
def test_a_lone_value_between_gaps_is_hit_at_its_time(db, channel, value, within):
    motion = stitch(query(db, FollowCurves([0, 1.73, 4], {channel: [FREE, value, FREE]})))
    assert len(motion) == 241
    assert measure_curves(motion, [channel])[104, 0] == pytest.approx(value, abs=within)


def test_speed_and_turn_rate_are_followed(db):
    curves = FollowCurves([0, 4, 6, 10], {"speed": [1, 1, 3, 3], "turn_rate": [-40, -40, 20, 20]})
    found = measure_curves(stitch(query(db, curves)), ["speed", "turn_rate"])
    np.testing.assert_allclose(found[30:210].mean(axis=0), [1, -40], rtol=0.1)
    np.testing.assert_allclose(found[400:570].mean(axis=0), [3, 20], rtol=0.15)


def test_a_speed_curve_paces_a_path(db):
    path = FollowPath([(0, 0), (0, 10), (8, 20)])
    motion = stitch(query(db, path, FollowCurves([0, 4, 6, 10], {"speed": [1, 1, 3, 3]})))
    np.testing.assert_allclose(measure_curves(motion, ["speed"])[[120, 540], 0], [1, 3], rtol=0.1)
    assert path_gaps(motion, path.target).mean() < 0.03


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("seconds", [1 / 60, 0.25, 20])
def test_with_no_constraint_the_result_has_the_asked_length(db, seconds, greedy):
    assert len(stitch(query(db, seconds=seconds, greedy=greedy))) == round(seconds * 60)


def test_what_the_capture_lacks_is_warned_of_with_where_and_why(db):
    with pytest.warns(
        MotiondbWarning, match=r"head.y is off .* at 2\.0-3\.0 s: the capture spans only"
    ):
        plan = query(db, FollowCurves([0, 2, 3, 5], {"head.y": [FREE, 2.5, 2.5, FREE]}))
    assert plan.fits[0].misses


@pytest.mark.parametrize("speed", [0.1, 12])
def test_a_pace_out_of_reach_gives_way_to_the_path(db, speed):
    with warnings.catch_warnings(record=True, action="always") as caught:
        motion = stitch(query(db, FollowPath([(0, 0), (0, 15)], speed=speed)))
    assert any(f"not {speed}: the capture travels at" in str(w.message) for w in caught)
    assert course_walked(motion)[-1, 1] == pytest.approx(15, abs=0.1)


@pytest.mark.filterwarnings("ignore:no pose leads")
def test_a_library_that_never_travels_says_so_and_does_not_glide(library):
    with warnings.catch_warnings(record=True, action="always") as caught:
        motion = stitch(query(build(library / "squats.bvh"), FollowPath([(0, 0), (0, 5)])))
    assert "no travelling in it" in str(caught[0].message)
    assert measures.foot_slide(motion).mean() < 0.05


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
@pytest.mark.parametrize("greedy", [False, True])
def test_a_library_that_is_one_dead_end_does_not_trap_a_query(clips, tmp_path, greedy):
    motiondb.save(clips["walk"].motion[:25], tmp_path / "step.bvh")
    db = build(tmp_path)
    assert db.graph.dead_ends.all()
    assert len(stitch(query(db, seconds=5, greedy=greedy))) == 300


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_pose_that_is_never_held_is_not_faked_by_trembling(db):
    plan = query(
        db,
        FollowCurves(
            [0, 8], {"left_knee.angle": [65, 65], "right_knee.angle": [65, 65], "speed": [0, 0]}
        ),
    )
    played = stitch(plan)
    knee = measure_curves(played, ["left_knee.angle"])[:, 0]
    spectrum = np.abs(np.fft.rfft((knee - knee.mean()) * np.hanning(len(knee))))
    assert np.fft.rfftfreq(len(knee), 1 / 60)[spectrum.argmax()] < 2


def test_a_new_kind_of_constraint_needs_no_change_to_the_decoder(db):
    class Airborne(motiondb.Constraint):
        def demands(self, db):
            return Demands(3, (Tracked(db.contacts.max(axis=1), np.zeros_like, 0.2),))

        def assess(self, result, db):
            return [Fit("airborne", "", float(result.spliced.contacts.max(axis=1).mean()), 1)]

    assert query(db, Airborne()).fits[0].error < 0.7


def test_requests_past_the_limits_are_refused(db):
    for request in (
        lambda: query(db),
        lambda: query("db.h5", seconds=1),
        lambda: query(db, "route.csv"),
        lambda: FollowCurves([0, 1], {"speed": 1.0}),
        lambda: query(db, seconds=1e9),
        lambda: query(db, seconds=float("nan")),
        lambda: FollowPath([(0, 0), (0, 1e7)]),
        lambda: FollowPath([(1, 1), (1, 1)]),
        lambda: query(db, FollowPath([(0, 0), (0, 9000)], speed=0.6)),
        lambda: query(db, FollowCurves([0], {"left_toe.angle": [5]})),
    ):
        with pytest.raises(motiondb.MotiondbError):
            request()
