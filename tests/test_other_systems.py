"""What differs on Windows and macOS, shown by stand-ins on any system."""

import gc
import mmap
import ntpath
import os
import shutil
import sys
import unicodedata
import weakref
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from motiondb import files
from motiondb_cli import main, process
from motiondb_cli.batch import record, workers
from motiondb_cli.batch.job import Job
from motiondb_cli.batch.shards import Shard
from motiondb_preprocessing.labels import read_labels
from motiondb_preprocessing.sources import told_apart

WINDOWS = SimpleNamespace(platform="win32")


class WindowsPath(PureWindowsPath):
    """From Python 3.12 on, any character before a colon is a drive."""

    @property
    def name(self):
        return ntpath.basename(str(self))

    def exists(self):
        return False


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (r"C:\mocap\walk.bvh@0:120", (r"C:\mocap\walk.bvh", 0, 120)),
        ("walk.bvh@5:", ("walk.bvh", 5, None)),
        (r"me.too@work\walk.bvh", (r"me.too@work\walk.bvh", None, None)),
    ],
)
def test_a_range_is_not_taken_for_a_drive(monkeypatch, text, wanted):
    monkeypatch.setattr(files, "Path", WindowsPath)
    monkeypatch.setattr(files, "os", SimpleNamespace(sep="\\"))
    path, *ends = files.piece_file(text)
    assert (str(path), *ends) == wanted


def test_files_of_one_name_are_told_apart_also_on_different_drives():
    paths = [PureWindowsPath(top, "walk.bvh") for top in (r"C:\a", r"D:\a", r"\\nas\takes\a")]
    assert told_apart(paths) == ["C/a/walk.bvh", "D/a/walk.bvh", "nas/takes/a/walk.bvh"]
    for kind, top in (PureWindowsPath, "C:/m"), (PurePosixPath, "/m"):
        assert told_apart([kind(top, "a/w.bvh"), kind(top, "w.bvh")]) == ["a/w.bvh", "w.bvh"]


def test_wildcards_are_expanded_only_where_the_shell_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.bvh", "a.bvh", "c[1].glb", "c1.glb"):
        Path(name).touch()
    line = ["build", "*.bvh", "c[1].*", "640*360"]
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform="darwin"))
    assert process.expanded(line) == line
    monkeypatch.setattr(process, "sys", WINDOWS)
    assert process.expanded(line) == ["build", "a.bvh", "b.bvh", "c[1].glb", "640*360"]


def test_on_windows_too_only_one_shard_takes_a_shared_job(tmp_path, monkeypatch):
    locked = set()

    def locking(descriptor, mode, count):
        place = os.fstat(descriptor).st_ino, os.lseek(descriptor, 0, os.SEEK_CUR)
        assert place[1] > os.fstat(descriptor).st_size  # or the others could not read it
        if place in locked:
            raise PermissionError
        locked.add(place)

    monkeypatch.setattr(record, "sys", WINDOWS)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    job = Job(1, writes=(str(tmp_path / "db.h5"),))
    shards = [record.Record(tmp_path / "j.toml", [job], Shard(n, 2), resume=False) for n in (1, 2)]
    for shard in shards:
        shard.open()
    assert [shard.claim(job) for shard in shards] == [True, False]
    for shard in shards:
        shard.close()


def test_a_batch_starts_no_more_workers_than_windows_can_wait_for(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "sys", WINDOWS)
    assert [workers.Pool(count, tmp_path).workers for count in (8, 128)] == [8, 60]


def test_a_label_finds_a_file_whose_accents_are_stored_apart(tmp_path):
    name = unicodedata.normalize("NFD", "pli\u00e9.bvh")
    (tmp_path / "labels.csv").write_text("clip,tags\npli\u00e9,dance\n", "utf-8")
    assert list(read_labels(tmp_path / "labels.csv", {name: tmp_path / name}, pytest.fail)) == [
        name
    ]


@pytest.mark.parametrize("added", [[], ["stop.bvh"]])
def test_an_update_lets_go_of_the_database_that_it_replaces(library, tmp_path, monkeypatch, added):
    """Windows refuses to replace a file that is mapped."""
    maps, replace = weakref.WeakSet(), Path.replace

    class Watched(mmap.mmap):
        def __init__(self, *_, **__):
            maps.add(self)

    def strict_replace(draft, target):
        if maps:
            raise PermissionError
        return replace(draft, target)

    monkeypatch.chdir(tmp_path)
    for name in ("walk.bvh", *added):
        shutil.copy(library / name, name)
    assert main(["build", "walk.bvh", "-o", "db.h5"]) == 0
    monkeypatch.setattr(mmap, "mmap", Watched)
    monkeypatch.setattr(Path, "replace", strict_replace)
    gc.disable()
    try:
        assert main(["build", "walk.bvh", *added, "-o", "db.h5", "--update"]) == 0
    finally:
        gc.enable()
