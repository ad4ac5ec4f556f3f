"""What the studio asks of the library."""

import numpy as np
import pytest

import motiondb
from motiondb import editing
from motiondb_cli import main


def test_key_frames_are_added_in_order_replaced_and_removed():
    late = editing.with_marks(None, 2, 30, {"head": (5, 6, 1, 0)})
    both = editing.with_marks(late, 1, 30, {"left_knee": (7, 8, 0.5, -1)})
    assert both.times.tolist() == [1, 2]
    assert editing.marks_of(both, 0) == {"left_knee": (7, 8, 0.5, -1)}
    assert (editing.key_at(both, 2.01, 30), editing.key_at(both, 2.02, 30)) == (1, None)
    moved = editing.with_marks(both, 2.01, 30, {"head": (9, 9, 1, 0)})
    assert (moved.times.tolist(), editing.marks_of(moved, 1)) == ([1, 2], {"head": (9, 9, 1, 0)})
    assert editing.with_marks(late, 2, 30, {}) is None


def test_path_rows_keep_their_other_columns(db, tmp_path):
    (file := tmp_path / "a.csv").write_text("time,x,z,facing,tags\n3,0,4,,run\n0,0,0,10,walk\n")
    rows = editing.read_path_rows(file, db)
    assert rows[0] == editing.PathRow((0, 0), {"time": "0.0", "facing": "10.0", "tags": "walk"})
    editing.write_path_rows(rows, file, db)
    assert editing.read_path_rows(file, db) == rows


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_review_saves_what_query_writes_and_its_pieces_can_be_banned(db, tmp_path):
    (file := tmp_path / "a.csv").write_text("x,z\n0,0\n0,3\n3,3\n")
    review = editing.Review(motiondb.query(db, path := motiondb.FollowPath.read(file)))
    (tmp_path / "own").mkdir()
    review.save(own := tmp_path / "own/a.glb")
    assert main(["query", str(db.path), "--path", str(file), "-o", str(tmp_path / "a.glb")]) == 0
    assert own.read_bytes() == (tmp_path / "a.glb").read_bytes()
    assert len(review.seams) == len(review.played) - 1 > 0
    middles = [(start + stop) / 2 for start, stop, _ in review.played]
    assert [review.piece_at(at) for at in middles] == list(range(len(middles)))
    banned = review.plan.pieces[0]
    for piece in motiondb.query(db, path, motiondb.Ban(review.range_of(0))).pieces:
        shared = min(piece.stop, banned.stop) - max(piece.start, banned.start)
        assert piece.source != banned.source or shared < 0.05


def test_a_walks_feet_take_turns_and_a_frame_most_likely_plays_on(db):
    clip = db.clip("walk.bvh", mirrored=False)
    contacts = editing.ClipReview.of(db, clip).contacts
    landings = sorted((start, foot) for foot in contacts for start, _ in contacts[foot] if start)
    feet = np.array([foot for _, foot in landings])
    assert len(feet) > 3
    assert (feet[1:] != feet[:-1]).all()
    ways = editing.transitions_from(db, clip.start + 60, 4)
    assert ways[0].frame == clip.start + 60
    assert 0 < ways[-1].probability <= ways[1].probability < ways[0].probability <= 1


def test_a_frame_outside_the_database_has_no_transitions(db):
    for frame in (-1, len(db)):
        with pytest.raises(motiondb.MotiondbError, match="the frame is"):
            editing.transitions_from(db, frame, 4)


def test_a_bad_table_of_a_keys_file_is_refused_at_its_line(db, tmp_path):
    (path := tmp_path / "k.toml").write_text("[[key]]\ntime = 1\n[[key]]\ntime = true\n")
    with pytest.raises(motiondb.MotiondbError, match=r"k\.toml:3: the time of key 2"):
        editing.read_key_tables(path, db)
