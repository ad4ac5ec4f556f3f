"""A whole run from a stick: its plan, its file and its command."""

import json
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import Intent, Matcher, MotiondbError, MotiondbWarning, Pose, Stick
from motiondb.diagnostics.measures import foot_slide
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion import rotations as rot
from motiondb.motion.space import Space
from motiondb_cli import main
from motiondb_preprocessing import build
from support import assert_same_places, under_root

STICK = Stick([0, 2, 4, 6, 9], [(0, 1.3), (1.4, 0), (2, 2), (0, 0), (0, 0)])
CSV = "time,vx,vz\n0,0,1.3\n2,1.4,0\n4,2,2\n6,0,0\n9,0,0\n"


def matched(db, stick, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MotiondbWarning)
        return motiondb.match(db, stick, **options)


@pytest.mark.parametrize("which", ["db", "walks"])
def test_a_saved_plan_plays_the_very_poses_of_the_matcher(which, request, tmp_path):
    db = request.getfixturevalue(which)
    motiondb.save_plan(matched(db, STICK), tmp_path / "plan.json")
    motion, matcher = motiondb.stitch(tmp_path / "plan.json"), Matcher(db)
    poses = [matcher.step(Intent(), 0)]
    poses += [matcher.step(Intent(STICK.velocities[row]), 1 / 60) for row in STICK.rows_at(60)[:-1]]
    assert len(motion) == 540
    assert_same_places(motion, Pose.as_motion(poses, 60), 1e-7)
    assert [
        name.endswith(".bvh") for name in np.array(motion.labels.clips)[motion.labels.source_clip]
    ] == [pose.frame >= 0 for pose in poses]


def test_a_plan_outlives_the_growth_of_its_database(walks, db, tmp_path):
    motiondb.save_plan(plan := matched(walks, STICK), tmp_path / "plan.json")
    grown = motiondb.stitch(motiondb.load_plan(tmp_path / "plan.json", database=db))
    assert_same_places(grown, motiondb.stitch(plan), 1e-5)


@pytest.mark.parametrize("which", ["db", "walks"])
def test_joins_that_look_ahead_polish_the_same_route(which, request):
    plan = matched(request.getfixturevalue(which), STICK)
    live, polished = stitch_explained([plan]), stitch_explained([plan], method="wavelet")
    edited = stitch_explained([replace(plan, joins=replace(plan.joins, method="wavelet"))])
    np.testing.assert_array_equal(polished.track, live.track)
    np.testing.assert_array_equal(edited.track, live.track)
    assert (
        1e-4
        < rot.length(polished.motion.world_positions - live.motion.world_positions).mean()
        < 0.03
    )
    assert foot_slide(polished.motion).mean() < 0.05


def test_an_edited_plan_plays_its_new_pieces_and_can_be_redone(db):
    plan = matched(db, STICK)
    other = motiondb.Piece("squats", 0, 3)
    motion = motiondb.stitch(replace(plan, pieces=(*plan.pieces, other)))
    assert len(motion) == 720 and np.ptp(motion.world_positions[540:, 0, 1]) > 0.2
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MotiondbWarning)
        again = motiondb.stitch(motiondb.redo(plan, 2.5, 4))
    assert_same_places(again[:140], motion[:140], 1e-6)
    with pytest.raises(MotiondbError, match="only a plan from `match`"):
        motiondb.stitch(motion, motion, method="live")


ROWS = st.lists(
    st.tuples(
        st.floats(0.01, 0.6),
        st.tuples(st.floats(-3, 3), st.floats(-3, 3)) | st.just((0.0, 0.0)),
        st.none() | st.floats(-180, 180),
        st.sampled_from(["", "walk", "run"]),
        st.sampled_from(["", "", "stop"]),
    ),
    min_size=2,
    max_size=4,
)


@settings(max_examples=15)
@given(shared=ROWS | st.just([]), one=ROWS, other=ROWS)
def test_changing_later_rows_never_changes_earlier_frames(db, shared, one, other):
    motions = []
    for later in (one, other):
        lengths, *columns = zip(*shared, *later, strict=True)
        times = np.cumsum([0 if shared else 0.5, *lengths[:-1]])
        motions.append(motiondb.stitch(matched(db, Stick(times, *columns))))
    same = min(int(times[len(shared)] * db.fps) + 1, *map(len, motions))
    np.testing.assert_array_equal(*(motion.rotations[:same] for motion in motions))
    np.testing.assert_array_equal(*(motion.translations[:same] for motion in motions))


def test_each_row_of_an_action_plays_it_once(db):
    stick = Stick([0, 0.001, 0.5, 30], np.zeros((4, 2)), actions=["twists", "twists", "squats", ""])
    reasons = [piece.reason for piece in matched(db, stick).pieces if "action" in piece.reason]
    assert reasons == ["action twists", "action twists", "action squats"]


def test_what_the_capture_lacks_is_warned_of(walks):
    with pytest.warns(MotiondbWarning) as caught:
        plan = motiondb.match(walks, Stick([0, 4, 8], [(0, 9), (0, 1), (0, 0)], [None, 90, None]))
    said = " ".join(str(one.message) for one in caught)
    assert "nothing faster than 3" in said and "does not face as asked" in said
    assert [fit.name for fit in plan.fits if fit.misses][:2] == ["velocity", "facing"]


def test_another_rig_with_z_up_and_a_still_root_goes_the_asked_way(clips, tmp_path):
    for name in ("walk", "stop", "start"):
        motion = under_root(clips[name].motion, rot.about([1, 0, 0], 0.7))
        skeleton = replace(motion.skeleton, space=Space(0.01, "z"))
        motiondb.save(
            motiondb.resample(replace(motion, skeleton=skeleton), 24), tmp_path / f"{name}.bvh"
        )
    db = build(tmp_path, up="z")
    (tmp_path / "stick.csv").write_text("time,vx,vy\n0,0.6,-1\n5,0,0\n")
    motiondb.save(
        motion := motiondb.stitch(matched(db, Stick.read(tmp_path / "stick.csv"))),
        tmp_path / "o.npz",
    )
    with np.load(tmp_path / "o.npz") as written:
        places = written["positions"]
    np.testing.assert_allclose((places[-1, 1] - places[-49, 1])[:2] / 2, (60, -100), atol=8)
    assert np.ptp(places[:, 0], axis=0).max() < 1e-6 and foot_slide(motion).mean() < 0.04
    (tmp_path / "stick.csv").write_text(CSV)
    with pytest.raises(MotiondbError, match=r"stick.csv:1: the capture has z up.*vx and vy"):
        motiondb.match(db, Stick.read(tmp_path / "stick.csv"))


def test_a_library_that_never_travels_stands_and_says_so(library):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MotiondbWarning)
        db = build(library / "jumping_jacks.bvh")
    plan = matched(db, Stick([0, 4], [(0, 1), (0, 0)]))
    assert "no travelling at all" in plan.fits[0].misses[0]
    assert np.abs(motiondb.stitch(plan).world_positions[:, 0, ::2]).max() < 0.3


def test_rows_in_any_order_and_empty_ones_read_as_meant(tmp_path):
    (path := tmp_path / "stick.csv").write_text(
        "Time (s);VZ (m/s);vx;Action\n3;;;\n1;1,5;0;jump\n2;;;\n"
    )
    stick = Stick.read(path)
    assert stick == Stick([1, 2, 3], [(0, 1.5), (0, 0), (0, 0)], actions=["jump", "", ""])
    assert stick.rows_at(2).tolist() == [-1, -1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time,vx,vz\n0,0,1\n", "two rows or more"),
        ("time,vx,vz\n0,0,1\n1,,1\n2,0,0\n", "stick.csv:3: one of vx and vz is empty"),
        ("time,vx,vz\n0,0,130\n2,0,0\n", "stick.csv:2: 'vz' is 130"),
        ("time,vx,vz\n0,0,1\n90000,0,0\n", "to 3600 seconds"),
        ("time,vx,vz,facin\n0,0,1,0\n2,0,0,0\n", "Did you mean 'facing'"),
        ("time,vx,vy,vz\n0,0,0,1\n2,0,0,0\n", "two ground axes"),
        ("time,vx,vz,tags\n2,0,1,wlak\n0,0,1,\n3,0,0,\n", "stick.csv:2: the database has no tag"),
        ("time,vx,vz,action\n0,0,1,\n1,0,0,fly\n3,0,0,\n", "stick.csv:3: the database has no tag"),
    ],
)
def test_a_bad_stick_is_refused_with_its_line(db, tmp_path, capsys, text, words):
    (tmp_path / "stick.csv").write_text(text)
    line = ["match", db.path, "--stick", tmp_path / "stick.csv", "-o", tmp_path / "o.bvh"]
    assert main(list(map(str, line))) == 1
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["stick.csv"]


def test_the_command_writes_a_run_that_its_plan_gives_again(db, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stick.csv").write_text(CSV)
    flags = [
        "--half-life",
        "0.3",
        "--weights",
        "path=1.2",
        "--bias",
        "start=inf, start_run=inf",
        "--tags",
        "not turn",
    ]
    assert (
        main(["match", str(db.path), "--stick", "stick.csv", "-o", "o.bvh", "--json", *flags]) == 0
    )
    figures = json.loads(capsys.readouterr().out)
    assert figures["frames"] == 540 and figures["fits"][0]["name"] == "velocity"
    played = motiondb.load_plan(figures["plan"]).frames()
    assert not db.tagged("turn")[played].any()
    assert not any(piece["source"].startswith("start") for piece in figures["pieces"])
    assert main(["stitch", figures["plan"], "-o", "again.bvh"]) == 0
    assert (tmp_path / "again.bvh").read_bytes() == (tmp_path / "o.bvh").read_bytes()


def test_a_larger_body_is_given_the_velocity_that_was_asked(db, clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk = clips["walk"].motion
    large = replace(
        walk,
        skeleton=walk.skeleton.scaled(1.2, walk.skeleton.space),
        translations=1.2 * walk.translations,
    )
    motiondb.save(large, "large.bvh")
    (tmp_path / "stick.csv").write_text("time,vx,vz\n0,0,1.5\n5,0,0\n")
    (tmp_path / "jobs.toml").write_text(
        f'[[job]]\ncommand = "match"\ninputs = ["{db.path.as_posix()}"]\nstick = "stick.csv"\n'
        'skeleton = "large.bvh"\noutput = "o.bvh"\n'
    )
    assert main(["batch", "jobs.toml", "--jobs", "1"]) == 0
    places = motiondb.load("o.bvh").world_positions[:, 0]
    assert (places[-1, 2] - places[-121, 2]) / 2 == pytest.approx(1.5, abs=0.06)
