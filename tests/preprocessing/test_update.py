import shutil

import numpy as np
import pytest

import motiondb
from motiondb_preprocessing import build, packing

CHANGES = {
    "added": lambda folder, library: shutil.copy(library / "walk_tight_left.bvh", folder / "a.bvh"),
    "removed": lambda folder, _: (folder / "walk.bvh").unlink(),
    "edited": lambda folder, library: shutil.copy(library / "walk_brisk.bvh", folder / "walk.bvh"),
    "labelled": lambda folder, _: (folder / "labels.csv").write_text("clip,tags\nwalk,proud\n"),
}


@pytest.fixture
def folder(library, tmp_path):
    for name in ("walk", "walk_curve_left", "walk_corner_left", "start", "stop", "squats", "run"):
        shutil.copy(library / f"{name}.bvh", tmp_path)
    return tmp_path


def prepared_by(update, monkeypatch):
    done, prepare = [], packing.prepare
    monkeypatch.setattr(
        packing,
        "prepare",
        lambda source, *rest: done.append(source.name) or prepare(source, *rest),
    )
    return update(), done


@pytest.mark.parametrize("change", CHANGES)
def test_an_update_redoes_only_what_changed_and_equals_a_full_build(
    folder, library, monkeypatch, change
):
    motiondb.save_database(build(folder, mirror=True), folder / "db.h5")
    CHANGES[change](folder, library)
    full, earlier = build(folder, mirror=True), motiondb.open_database(folder / "db.h5")
    updated, done = prepared_by(lambda: build(folder, mirror=True, update=earlier), monkeypatch)
    assert len(done) == (change != "removed")
    assert updated.clips == full.clips
    for name in (*packing.PLAIN, *packing.SCALED, "rotations", "translations"):
        np.testing.assert_array_equal(getattr(updated, name), getattr(full, name))
    jumps = [
        (db.graph.sources * len(db) + db.graph.targets)[db.graph.sources != db.graph.targets]
        for db in (full, updated)
    ]
    assert np.isin(*jumps).mean() >= 0.95


def test_other_settings_redo_everything(folder, monkeypatch):
    earlier = build(folder)
    assert len(prepared_by(lambda: build(folder, fps=30, update=earlier), monkeypatch)[1]) == 7
