import mmap
import os
import shutil
import zlib
from itertools import product
from pathlib import Path

import h5py
import numpy as np
import pytest

import motiondb
from motiondb_datasets import gait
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


def test_damage_is_found_when_its_block_is_first_used_or_on_request(db, copy):
    with h5py.File(copy, "r+") as file:
        file["features/positions"][-1, 0] += 1
    opened = motiondb.open_database(copy)
    np.testing.assert_array_equal(opened.read("positions", slice(9)), db.positions[:9])
    for use in (
        lambda: opened.read("positions", np.array([3, len(db) - 2])),
        lambda: opened.read("positions", slice(None, None, -1)),
        lambda: opened.read("positions", np.arange(len(db)) > len(db) - 3),
        lambda: opened.positions,
        lambda: motiondb.open_database(copy, check=True),
    ):
        with pytest.raises(motiondb.MotiondbError, match=r"copy\.h5: .*checksum\. Build it again"):
            use()


def test_opening_reads_only_the_facts_and_arrays_stay_in_the_file(db, monkeypatch):
    read, crc32 = [], zlib.crc32
    monkeypatch.setattr("zlib.crc32", lambda data: read.append(data.nbytes) or crc32(data))
    opened = motiondb.open_database(db.path)
    assert (len(opened), repr(opened)) == (len(db), repr(db))
    assert 0 < sum(read) < 20_000
    owner = opened.graph.targets
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner.obj, mmap.mmap)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("graph/targets", value) for value in (10**9, -1, -(2**31))),
        *(("graph/limits", value) for value in (10**9, 0)),
        ("graph/starts", 0),
        *(("frames/rotations/rows", value) for value in (10**6, -(10**6))),
        ("frames/track", np.nan),
    ],
)
def test_an_index_out_of_bounds_is_refused_even_with_a_right_checksum(copy, name, value):
    with h5py.File(copy, "r+") as file:
        file[name][5] = value
        file[name].attrs.update(crc32=zlib.crc32(file[name][...]), block_rows=len(file[name]))
    opened = motiondb.open_database(copy)
    with pytest.raises(motiondb.MotiondbError, match=r"damaged: (its|a frame)"):
        opened.take(0, 9), opened.graph.part(np.arange(9))


def test_a_file_that_is_cut_short_while_it_is_open_is_refused(copy):
    opened = motiondb.open_database(copy)
    os.truncate(copy, 1000)
    with pytest.raises(motiondb.MotiondbError, match="cut short while it was open"):
        opened.take(0, 9)


def test_an_open_database_outlives_a_new_one_under_its_name(db, library, copy):
    opened = motiondb.open_database(copy)
    motiondb.save_database(build(library / "walk.bvh"), copy)
    np.testing.assert_array_equal(opened.rotations, db.rotations)


def test_a_database_of_format_version_1_opens_whole_and_can_be_updated(tmp_path):
    """The file holds 2.4 s of a generated walk at 15 frames/s, mirrored."""
    old = motiondb.open_database(path := Path(__file__).with_name("version_1.h5"))
    saved = motiondb.open_database(motiondb.save_database(old, tmp_path / "db.h5").path)
    with h5py.File(path) as file:
        for db, group in product((old, saved), ("frames", "features", "graph")):
            for name, values in file[group].items():
                own = getattr(db.graph if group == "graph" else db, name)
                np.testing.assert_array_equal(own, values)
    assert [clip.label for clip in saved.clips] == ["walk", "walk (mirrored)"]
    assert motiondb.stitch(motiondb.query(old, seconds=4)).seconds == 4
    motiondb.save(gait(speed=1.2, seconds=2.4, fps=15).motion, tmp_path / "walk.bvh")
    updated = build(tmp_path / "walk.bvh", mirror=True, update=old)
    np.testing.assert_allclose(updated.rotations, old.rotations, atol=1e-5)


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
