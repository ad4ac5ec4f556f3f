from dataclasses import replace

import numpy as np
import pytest

import motiondb
from support import renamed


def labelled(motion, clip, tag):
    labels = motiondb.Labels.of_clip(clip, np.arange(float(len(motion))))
    return motion.with_labels(replace(labels, tags={tag: np.ones(len(motion), bool)}))


@pytest.fixture
def pair(library):
    walk, run = (motiondb.load(library / name) for name in ("walk.bvh", "run.bvh"))
    return labelled(walk[:60], "w.bvh", "walk"), labelled(run[:40], "r.bvh", "run")


def test_a_column_means_the_same_in_every_motion_and_short_ones_are_padded(pair, tmp_path):
    np.savez(tmp_path / "all.npz", **motiondb.stack(iter(pair)))
    arrays = np.load(tmp_path / "all.npz", allow_pickle=False)
    assert arrays["tag_names"].tolist() == ["run", "walk"]
    assert arrays["tags"].sum(axis=1).tolist() == [[0, 60], [40, 0]]
    assert arrays["clip_names"][arrays["source_clip"][:, 0]].tolist() == ["w.bvh", "r.bvh"]
    assert arrays["lengths"].tolist() == [60, 40]
    assert (arrays["source_clip"][1, 40:] == -1).all()
    assert np.allclose(np.linalg.norm(arrays["rotations"], axis=-1), 1, atol=1e-5)
    assert np.allclose(arrays["positions"][1, :40], pair[1].world_positions, atol=1e-5)
    under = arrays["positions"][0, :, 0] - arrays["trajectory"][0]
    assert np.abs(under[:, ::2]).max() < 0.1


def test_motions_that_do_not_go_together_are_refused(pair):
    walk, run = pair
    for motions, message in [
        ([], "no list"),
        (walk, "no list"),
        ([walk, "run.bvh"], "with load"),
        ([walk, run[::2]], "Resample"),
        ([walk, renamed(run, lambda _, name: f"x{name}")], "Retarget"),
    ]:
        with pytest.raises(motiondb.MotiondbError, match=message):
            motiondb.stack(motions)
