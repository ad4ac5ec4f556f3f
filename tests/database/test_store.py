import shutil

import h5py
import numpy as np
import pytest

import motiondb
from motiondb_preprocessing import build


@pytest.fixture
def copy(db, tmp_path):
    return shutil.copy(db.path, tmp_path / "copy.h5")


def test_a_database_opens_as_it_was_saved(db):
    again = motiondb.open_database(db.path)
    assert (again.clips, again.fps, again.floor) == (db.clips, db.fps, db.floor)
    assert (again.skeleton.roles, again.skeleton.space) == (db.skeleton.roles, db.skeleton.space)
    for name in ("rotations", "translations", "track", "contacts", "positions", "matching"):
        np.testing.assert_array_equal(getattr(again, name), getattr(db, name))
    np.testing.assert_array_equal(again.graph.log_probabilities, db.graph.log_probabilities)


def test_a_database_cannot_be_changed(db):
    with pytest.raises(ValueError, match="read-only"):
        db.graph.targets[0] = 1


def test_a_newer_format_is_refused(copy):
    with h5py.File(copy, "r+") as file:
        file.attrs["version"] = 99
    with pytest.raises(motiondb.MotiondbError, match=r"version 99.*Upgrade"):
        motiondb.open_database(copy)


def test_a_changed_array_fails_its_checksum(copy):
    with h5py.File(copy, "r+") as file:
        file["graph/targets"][5] = 10**9
    with pytest.raises(motiondb.MotiondbError, match="checksum"):
        motiondb.open_database(copy)


def test_an_index_out_of_bounds_is_refused_even_with_a_right_checksum(copy):
    import zlib

    with h5py.File(copy, "r+") as file:
        file["graph/targets"][5] = 10**9
        file["graph/targets"].attrs["crc32"] = zlib.crc32(file["graph/targets"][...])
    with pytest.raises(motiondb.MotiondbError, match="graph is inconsistent"):
        motiondb.open_database(copy)


def test_a_link_to_another_file_is_not_followed(db, copy):
    with h5py.File(copy, "r+") as file:
        del file["frames"]
        file["frames"] = h5py.ExternalLink(str(db.path), "frames")
    with pytest.raises(motiondb.MotiondbError, match="is a link"):
        motiondb.open_database(copy)


def test_truncated_and_foreign_files_are_refused(copy):
    copy.write_bytes(copy.read_bytes()[:100_000])
    with pytest.raises(motiondb.MotiondbError, match="cut short"):
        motiondb.open_database(copy)
    h5py.File(copy, "w").close()
    with pytest.raises(motiondb.MotiondbError, match="no motiondb database"):
        motiondb.open_database(copy)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(library, copy, monkeypatch):
    before, small = copy.read_bytes(), build(library / "walk.bvh")

    def full(_):
        raise OSError(28, "full")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(motiondb.MotiondbError, match="No space left"):
        motiondb.save_database(small, copy)
    assert copy.read_bytes() == before
    assert list(copy.parent.iterdir()) == [copy]
