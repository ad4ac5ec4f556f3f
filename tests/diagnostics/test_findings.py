"""What a report finds, without a browser."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.diagnostics.connectivity import dead_ends, isolated_clips
from motiondb.diagnostics.join_review import joins_worst_first
from motiondb.diagnostics.landmarks import landmarks_of, moments_of
from motiondb.diagnostics.plotting import figure_of
from motiondb.diagnostics.reporting import report
from motiondb.diagnostics.web import preview
from motiondb.diagnostics.web.preview import preview_data
from motiondb.diagnostics.wording import clip_titles
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion.labels import Labels
from motiondb.motion.root_motion import with_root_motion
from motiondb.plan.hits import Mark, Obstacle, Reach
from motiondb.plan.inserts import Insert
from motiondb.plan.plan import Piece
from motiondb_preprocessing import build
from support import elsewhere


@pytest.fixture(scope="module")
def walked(db):
    return stitch_explained([motiondb.query(db, motiondb.FollowPath([(0, 0), (0, 3), (3, 5)]))])


@pytest.fixture(scope="module")
def apart(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("apart")
    for name in ("walk", "walk_gentle_left", "run_fast"):
        shutil.copy(library / f"{name}.bvh", folder)
    return build(folder, mirror=True)


def test_a_clip_that_only_its_mirror_is_like_is_isolated(apart):
    (found,) = isolated_clips(apart)
    assert (found.source, found.mirrored, found.frames) == ("run_fast.bvh", None, (0, 180))
    assert found.cause == "no way in or out"


def test_dead_ends_are_told_in_the_files_frames_longest_first(apart):
    dead, walk, run = np.zeros(len(apart), bool), apart.clip("walk"), apart.clip("run_fast")
    dead[walk.stop - 60 : walk.stop] = dead[run.start + 10 : run.start + 40] = dead[100] = True
    found = dead_ends(replace(apart, graph=replace(apart.graph, dead_ends=dead)))
    assert [(each.source, each.frames, each.seconds, each.cause) for each in found] == [
        ("walk.bvh", (300, 360), 1.0, "the clip's end"),
        ("run_fast.bvh", (10, 40), 0.5, "within the clip"),
    ]


def test_a_plain_cut_jolts_and_a_clip_that_plays_on_is_clean(clips):
    pieces = [clips["walk"].motion[:100], clips["walk"].motion[100:200], clips["walk"].motion[215:]]
    cut, on = joins_worst_first(stitch_explained(pieces, method="cut"))
    assert (cut.quality.frame, cut.grade, on.quality.frame, on.grade) == (200, 2, 100, 0)
    assert "jolts" in cut.faults[0]
    assert on.faults == ()


def test_a_join_has_the_probability_of_the_piece_that_it_leads_into(walked):
    joins = sorted(joins_worst_first(walked), key=lambda join: join.quality.frame)
    assert [join.probability for join in joins] == [p.probability for p in walked.plan.pieces[1:]]


def test_the_users_marks_and_obstacles_are_drawn_and_guides_are_not(walked):
    plan = replace(
        walked.plan,
        path=None,
        marks=(Mark("door", 1, (0, 2), 90), Mark("guide", 2, (1, 4), slack=0.3)),
        reaches=(Reach("handle", 1.5, "left_wrist", (0.4, 1, 2.5)),),
        obstacles=(
            Obstacle("post", ((2, 1),), 0.5),
            Obstacle("box", ((4, 0), (4, 1), (5, 1)), 0.2),
        ),
    )
    result = replace(walked, plan=plan)
    assert moments_of(plan) == [("door", 1), ("handle", 1.5)]
    post, box = (area.outline for area in landmarks_of(result).obstacles)
    assert np.linalg.norm(post - (2, 1), axis=1) == pytest.approx(0.5)
    assert [*box.min(axis=0), *box.max(axis=0)] == pytest.approx([3.8, -0.2, 5.2, 1.2], abs=0.01)
    axes = figure_of(result).axes[0]
    assert {text.get_text() for text in axes.texts} == {"door", "handle", "post", "box", ""}
    data = preview_data(result.motion, result)
    assert data["reaches"][0]["position"] == pytest.approx([0.4, 1, 2.5], abs=0.05)
    assert data["marks"][0]["heading"] == pytest.approx(np.pi / 2)


def test_pieces_from_outside_the_database_are_reported(db, walked, tmp_path):
    insert = Insert.of("wave", db.take(0, 60), Labels.of_clip("wave.bvh", np.arange(60.0)))
    pieces = (
        Piece("before", 0, 1, kept=True, origin="earlier"),
        Piece("wave", 0, 0.9, kept=True, origin="insert"),
        replace(walked.plan.pieces[0], probability=0.25),
    )
    plan = replace(walked.plan, path=None, pieces=pieces, inserts=(insert,), earlier=walked.plan)
    report(plan, tmp_path / "kept.html")
    page = (tmp_path / "kept.html").read_text(encoding="utf-8")
    assert (page.count("<bdi>wave.bvh</bdi>"), page.count("probability 25.0%")) == (2, 1)


def test_the_path_is_drawn_at_the_size_and_place_of_what_was_written(walked):
    motion = elsewhere(walked.motion, turn=0)
    larger = replace(motion, translations=2 * motion.translations)
    data = preview_data(motiondb.resample(larger, 24), walked)
    assert data["fps"] == 24
    np.testing.assert_allclose(data["path"], [(0, 0), (0, 6), (6, 10)], atol=0.1)


def test_motion_written_in_place_is_shown_without_its_path(walked):
    data = preview_data(with_root_motion(walked.motion, "remove"), walked)
    assert (data["path"], data["prints"]) == ([], [])
    assert "travel was taken out" in data["note"]


def test_a_long_preview_keeps_every_few_frames(walked, monkeypatch):
    whole = preview_data(walked.motion, walked)
    assert len(whole["points"]) < 100 * len(walked.motion)
    monkeypatch.setattr(preview, "MOST_POSES", walked.motion.rotations[..., 0].size // 4 + 99)
    thinned = preview_data(walked.motion, walked)
    assert (thinned["stride"], thinned["sources"]) == (4, whole["sources"])
    assert len(thinned["points"]) < 0.7 * len(whole["points"])


def test_whole_paths_lose_the_folders_that_they_share(tmp_path):
    names = [str(tmp_path / "a" / "walk.bvh"), str(tmp_path / "b" / "walk.bvh"), "c/run.bvh"]
    assert clip_titles(names) == ["a/walk.bvh", "b/walk.bvh", "c/run.bvh"]
    assert clip_titles(names[:1]) == ["walk.bvh"]


def test_what_cannot_be_reported_is_refused_and_nothing_is_written(clips, tmp_path):
    walk = clips["walk"].motion
    broken = replace(walk, translations=walk.translations * np.nan)
    for subject, name, words in (
        (walk, "a.png", r"Use \.html"),
        ("walk.bvh", "a.html", "cannot report on a str"),
        (broken, "a.html", "not finite"),
    ):
        with pytest.raises(motiondb.MotiondbError, match=words):
            report(subject, tmp_path / name)
    with pytest.raises(motiondb.MotiondbError, match="title as text"):
        report(walk, tmp_path / "a.html", title=5)
    with pytest.raises(motiondb.MotiondbError, match="a Motion is needed, not a str"):
        motiondb.describe("walk.bvh")
    assert not list(tmp_path.iterdir())
