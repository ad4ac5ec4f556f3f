import shutil
import warnings

import numpy as np
import pytest

import motiondb
from motiondb.database.index import sample_queries
from motiondb_preprocessing import assembly, build, entries, packing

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


def test_an_update_parses_only_new_files_and_the_body_and_repeats_the_warnings(
    folder, library, monkeypatch
):
    text = (folder / "run.bvh").read_text()
    (folder / "run.bvh").write_text(text.replace("Frames: ", "Frames: 9"))
    with pytest.warns(motiondb.MotiondbWarning, match=r"run\.bvh: the header gives 9"):
        earlier = motiondb.save_database(build(folder), folder / "db.h5")
    CHANGES["added"](folder, library)
    parsed, read = set(), entries.Entry.read
    monkeypatch.setattr(
        entries.Entry, "read", lambda e, *rest: parsed.add(e.name) or read(e, *rest)
    )
    with pytest.warns(motiondb.MotiondbWarning, match=r"run\.bvh: the header gives 9"):
        build(folder, update=motiondb.open_database(earlier.path))
    assert "a.bvh" in parsed
    assert len(parsed) <= 2


def test_a_small_update_keeps_the_order_of_the_index_and_its_searches_stay_exact(
    folder, library, monkeypatch
):
    monkeypatch.setattr(assembly, "REORDERED_GROWTH", 1e9)
    earlier = build(folder)
    CHANGES["added"](folder, library)
    full = build(folder)
    monkeypatch.delattr(assembly, "index_order")
    updated, queries = build(folder, update=earlier), sample_queries(full.index, 20)
    np.testing.assert_array_equal(updated.select().search(queries), full.select().search(queries))


def test_an_update_with_no_change_keeps_the_scale_of_the_graph(mocap):
    files = [*sorted(mocap.glob("dance/*.bvh"))[:2], *sorted(mocap.glob("walkers/*.bvh"))[:5]]
    with warnings.catch_warnings(action="ignore"):
        full = build(*files, mirror=True)
        again = build(*files, mirror=True, update=full)
    assert again.graph.sigma == full.graph.sigma
    assert again.graph.jump_count == pytest.approx(full.graph.jump_count, rel=0.01)
