"""What an NPZ holds, and which of other people's are read."""

import io
import os
import random
import warnings
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import motiondb
from formats.odd_motions import z_up
from motiondb.formats.npz import NEEDED
from support import assert_same_places, renamed

MUTATIONS = int(os.environ.get("MOTIONDB_MUTATIONS", "100"))


@pytest.fixture(scope="module")
def walk(clips):
    return clips["walk"].motion[:30]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.npz"


def saved(motion, path):
    motiondb.save(motion, path)
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


@pytest.fixture
def arrays(walk, path):
    return saved(walk, path)


def test_it_holds_the_motion_in_the_units_and_axes_of_the_source(walk, path):
    arrays = saved(z_up(walk), path)
    assert tuple(arrays["names"]) == walk.skeleton.names
    assert arrays["parents"].tolist() == walk.skeleton.parents.tolist()
    assert (arrays["fps"], arrays["units"], arrays["up"]) == (60, "in", "z")
    x, y, z = np.moveaxis(walk.world_positions / 0.0254, -1, 0)
    np.testing.assert_allclose(arrays["positions"], np.stack([x, -z, y], -1), rtol=0, atol=1e-9)


def test_its_local_transforms_give_its_positions(walk, path):
    arrays = saved(z_up(walk), path)
    turns, places = {-1: Rotation.identity()}, {-1: 0}
    for joint, parent in enumerate(arrays["parents"]):
        turns[joint] = turns[parent] * Rotation.from_quat(arrays["rotations"][:, joint])
        places[joint] = places[parent] + turns[parent].apply(arrays["translations"][:, joint])
        np.testing.assert_allclose(places[joint], arrays["positions"][:, joint], atol=1e-9)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_five_arrays_are_enough(walk, path, save):
    save(path, **{name: one for name, one in saved(z_up(walk), path).items() if name in NEEDED})
    motion = motiondb.load(path)
    assert (motion.skeleton.space.unit_name, motion.skeleton.space.up) == ("in", "z")
    assert motion.skeleton.roles == walk.skeleton.roles
    assert_same_places(motion, walk)


def test_any_type_and_layout_of_number_is_read(walk, arrays, path):
    arrays["names"], arrays["fps"] = arrays["names"].astype("S"), np.array([60], "u1")
    arrays["rotations"] = np.asfortranarray(-3 * arrays["rotations"].astype(">f4"))
    arrays["parents"] = arrays["parents"].astype(float)
    np.savez(path, **arrays)
    motion = motiondb.load(path)
    assert motion.skeleton.same_joints(walk.skeleton)
    assert_same_places(motion, walk, 1e-6)


def test_roles_that_no_name_tells_are_kept(walk, path):
    motion = renamed(walk, lambda joint, _: f"j{joint}")
    roles = {**walk.skeleton.roles, "spine": 1, "chest": 2}
    motiondb.save(replace(motion, skeleton=replace(motion.skeleton, roles=roles)), path)
    assert motiondb.load(path).skeleton.roles == roles


class Telltale:
    """Makes a file if it is unpickled."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return self.file.touch, ()


@pytest.mark.parametrize("name", [*NEEDED, "roles", "clip_names", "other"])
def test_a_pickle_is_never_loaded(walk, arrays, path, name):
    mark = path.with_name("unpickled")
    np.savez(path, **arrays | {name: np.array([Telltale(mark)])})
    if name in NEEDED:
        with pytest.raises(motiondb.MotiondbError, match=f"'{name}' holds pickled"):
            motiondb.load(path)
    else:
        assert_same_places(motiondb.load(path), walk)
    assert not mark.exists()


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("fps", None, "no array 'fps'"),
        ("fps", lambda fps: 0, "frame rate is 0"),
        ("version", lambda version: 2, "version is 2. Upgrade"),
        ("parents", lambda parents: parents[::-1], "parents before children"),
        ("parents", lambda parents: parents + 0.5, "do not fit together"),
        ("parents", lambda parents: parents * np.nan, "do not fit together"),
        ("rotations", lambda turns: turns[..., :3], r"Give \(frames, 22, 4\)"),
        ("rotations", lambda turns: turns * 0, "all zeros in frame 0"),
        ("translations", lambda moves: moves * np.nan, "no usable number in frame 0"),
        ("translations", lambda moves: moves.astype(str), "do not fit together"),
        ("up", lambda up: "w", "'w' is no up axis"),
    ],
)
def test_a_wrong_array_is_named(arrays, path, name, edit, message):
    old = arrays.pop(name)
    np.savez(path, **arrays | ({name: edit(old)} if edit else {}))
    with pytest.raises(motiondb.MotiondbError, match=rf"a\.npz: .*{message}"):
        motiondb.load(path)


def add_header(path, name, shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream := io.BytesIO(), header)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{name}.npy", stream.getvalue())


def test_a_header_that_claims_more_than_is_there_is_refused(path):
    add_header(path, "rotations", (10**12, 22, 4))
    with pytest.raises(motiondb.MotiondbError, match="cut short or damaged"):
        motiondb.load(path)


def test_an_empty_array_of_endless_rows_is_not_gone_through(walk, arrays, path):
    np.savez(path, **{name: arrays[name] for name in NEEDED})
    add_header(path, "clip_names", (10**12, 0))
    assert_same_places(motiondb.load(path), walk)


def use(path):
    quietly = warnings.catch_warnings(action="ignore", category=motiondb.MotiondbWarning)
    with quietly, suppress(motiondb.MotiondbError):
        motion = motiondb.load(path)
        assert np.isfinite(motion.world_positions).all()
        for suffix in (".bvh", ".npz"):
            motiondb.save(motion, path.with_name(f"out{suffix}"))


def test_any_array_may_be_anything_and_gives_a_result_or_an_error(walk, path):
    arrays = saved(walk[:4], path)
    edits = [
        *(lambda a, dtype=dtype: np.ones_like(a, dtype) for dtype in ("?", "c8", "U3", "i8,f4")),
        *(lambda a, v=v: np.full(a.shape, v) for v in (np.nan, np.inf, -1, 0, 1e300, 2**62, "")),
        *(lambda a: a[None], lambda a: a[..., None], np.ravel, np.transpose),
        *(lambda a: np.atleast_1d(a)[:0], lambda a: np.atleast_1d(a)[1:], lambda a: 1),
    ]
    pairs = [(name, edit) for name in arrays for edit in edits]
    for name, edit in random.Random(0).sample(pairs, min(MUTATIONS, len(pairs))):
        np.savez(path, **arrays | {name: edit(arrays[name])})
        use(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_damaged_bytes_give_a_result_or_an_error(walk, path, method):
    motiondb.save(walk[:2], path)
    with zipfile.ZipFile(path) as archive:
        members = {f"{name}.npy": archive.read(f"{name}.npy") for name in NEEDED}

    def damaged(data, within):
        at = chance.randrange(within)
        return data[:at] + chance.randbytes(1) + data[at + 1 :] * (chance.random() < 0.9)

    for number in range(MUTATIONS // 2):
        chance = random.Random(number)
        # A checksum would catch most damage before it got to an array's header.
        inner = chance.choice(list(members)) if number % 2 else None
        with zipfile.ZipFile(path, "w", method) as archive:
            for name, data in members.items():
                archive.writestr(name, damaged(data, 90) if name == inner else data)
        if not inner:
            path.write_bytes(damaged(path.read_bytes(), path.stat().st_size))
        use(path)


def test_an_hour_long_take_is_read_back(walk, path):
    motiondb.save(replace(walk.at(np.arange(60) % 30), fps=1 / 60), path)
    assert motiondb.load(path).seconds == pytest.approx(3600)


@pytest.mark.parametrize("suffix", [".npz", ".bvh", ".glb"])
def test_a_source_rate_of_zero_is_refused_in_any_format(walk, path, suffix):
    motiondb.save(walk, path := path.with_suffix(suffix))
    with pytest.raises(motiondb.MotiondbError, match=rf"a\{suffix}: the frame rate is 0"):
        motiondb.load(path, source_fps=0)
