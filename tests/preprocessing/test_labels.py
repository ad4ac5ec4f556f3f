import shutil

import numpy as np
import pytest

import motiondb
from motiondb import FollowPath, Tags, query, stitch
from motiondb.motion import contacts, signals
from motiondb.motion.tagging import mirrored_tag
from motiondb.plan.plan import JoinSettings
from motiondb_preprocessing import build


@pytest.fixture
def folder(library, tmp_path):
    (tmp_path / "takes/Angry").mkdir(parents=True)
    for name, copy in (
        ("walk_curve_left", "Angry/stompLeft_02"),
        ("run", "b"),
        ("idle", "c"),
        ("jumping_jacks", "d"),
    ):
        shutil.copy(library / f"{name}.bvh", tmp_path / f"takes/{copy}.bvh")
    return tmp_path / "takes"


def share(db, tag, source, mirrored=False):
    clip = db.clip(source, mirrored=mirrored)
    return db.tagged(tag)[clip.start : clip.stop].mean()


def test_tags_come_from_folders_and_names_and_swap_sides_in_the_mirror(folder):
    db, name = build(folder, mirror=True), "Angry/stompLeft_02"
    assert [share(db, tag, name) for tag in ("angry", "stomp", "left", "right")] == [1, 1, 1, 0]
    assert [share(db, tag, name, True) for tag in ("angry", "left", "right")] == [1, 0, 1]


def test_automatic_tags_tell_what_the_body_does(folder):
    db = build(folder)
    found = [
        [round(share(db, tag, source)) for tag in ("idle", "walk", "run", "turning")]
        for source in ("Angry/stompLeft_02", "b", "c", "d")
    ]
    assert found == [[0, 1, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
    assert [
        share(db, "airborne", source) > 0.1 for source in ("Angry/stompLeft_02", "b", "c", "d")
    ] == [False, True, False, True]


def test_labels_name_clips_by_path_or_stem_and_may_have_ranges(folder):
    (folder / "labels.csv").write_text(
        "Clip;Tags;Start;Stop\nAngry\\stompLeft_02.bvh;Turn_Left sad;60;90\nB;walk;;\nno one;x;;\n"
    )
    with pytest.warns(motiondb.MotiondbWarning, match="labels.csv:4: no clip 'no one'"):
        db = build(folder, mirror=True)
    assert signals.runs(db.tagged("turn_left")) == [(60, 90)]
    assert share(db, "turn_right", "Angry/stompLeft_02", True) > 0
    assert (share(db, "walk", "b"), share(db, "run", "b")) == (1, 0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("clip,loop\nb,maybe", "labels.csv:2: 'loop' is 'maybe'"),
        ("clip,start,stop\nb,9000,9100", "labels.csv:2: the clip has no frames in that range"),
        ("clip,contact\nb,left_wirst", "labels.csv:2: no joint or role 'left_wirst'"),
        ("clip,start\nb,1.5", "labels.csv:2: start and stop count"),
    ],
)
def test_a_mistake_in_the_labels_is_an_error(folder, rows, message):
    (folder / "labels.csv").write_text(rows)
    with pytest.raises(motiondb.MotiondbError, match=message):
        build(folder)


def test_a_labelled_hand_rests_is_not_cut_and_is_planted(folder):
    (folder / "labels.csv").write_text("clip,contact,start,stop\nc,LeftHand,100,200\n")
    db = build(folder, mirror=True)
    ends = [joint for support in contacts.supports(db.skeleton) for joint in support.ends]
    for mirrored, role in ((False, "left_wrist"), (True, "right_wrist")):
        start = db.clip("c", mirrored=mirrored).start
        assert signals.runs(db.contacts[:, ends.index(db.skeleton.roles[role])] > 0.5) == [
            (start + 100, start + 200)
        ]
    jumps = db.graph.sources != db.graph.targets
    assert not db.anchored[db.graph.targets[jumps]].any()

    def travel(foot_planting):
        piece = motiondb.Piece("c", 1, 4, steer=(15,))
        joins = JoinSettings(foot_planting=foot_planting, planting=1)
        motion = stitch(motiondb.Plan(db, (piece,), 60, db.floor, 0.2, joins=joins))
        return np.ptp(motion.world_positions[60:110, db.skeleton.roles["left_wrist"]], axis=0).max()

    assert travel(True) < 0.4 * travel(False)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("Walk AND NOT stop", lambda tag: tag("walk") & ~tag("stop")),
        ("run or walk left", lambda tag: tag("run") | (tag("walk") & tag("left"))),
        ("not (run or not idle)", lambda tag: ~tag("run") & tag("idle")),
    ],
)
def test_tag_expressions_bind_as_in_python(db, expression, expected):
    np.testing.assert_array_equal(Tags(expression).frames(db), expected(db.tagged))


@pytest.mark.parametrize(
    "expression", ["", "walk and", "(walk", "walk)", "or run", "walk and not walk", "(" * 999]
)
def test_tags_that_make_no_sense_are_refused(db, expression):
    with pytest.raises(motiondb.MotiondbError, match="tags"):
        query(db, Tags(expression), seconds=1)


@pytest.mark.parametrize("greedy", [False, True])
def test_tags_limit_any_query_and_set_the_usual_pace(db, greedy):
    plan = query(
        db,
        FollowPath([(0, 0), (0, 20)]),
        Tags("run and not (stop or start or walk)"),
        greedy=greedy,
    )
    assert all(piece.source.startswith("run") for piece in plan.pieces)
    assert stitch(plan).seconds < 8
    plan = query(db, Tags("squats"), seconds=15, greedy=greedy)
    assert {piece.source for piece in plan.pieces} == {"squats.bvh"}


def test_a_name_with_two_gaits_leaves_it_to_the_motion(library, tmp_path):
    shutil.copy(library / "start_run.bvh", tmp_path / "idle_to_run_L.bvh")
    db = build(tmp_path)
    assert [db.tagged(tag)[[5, -20]].tolist() for tag in ("idle", "run", "left")] == [
        [True, False],
        [False, True],
        [True, True],
    ]


@pytest.mark.parametrize(
    ("tag", "image"),
    [
        ("leftturn", "rightturn"),
        ("l_turn", "r_turn"),
        ("straferight", "strafeleft"),
        ("upright", "upright"),
    ],
)
def test_sides_swap_within_a_tag(tag, image):
    assert mirrored_tag(tag) == image


def test_a_column_of_the_users_own_is_ignored_with_a_warning(folder):
    (folder / "labels.csv").write_text("clip,tags,performer\nb,fast,Ann\n")
    with pytest.warns(motiondb.MotiondbWarning, match="the column 'performer' is ignored"):
        assert share(build(folder), "fast", "b") == 1
