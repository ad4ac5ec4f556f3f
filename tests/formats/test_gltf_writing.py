"""What a GLB keeps of the motion, and of the character that it is written into."""

from dataclasses import replace

import numpy as np
import pytest

import motiondb
from formats.foreign_gltf import glb, hero, texture, unpacked
from formats.odd_motions import KINDS
from motiondb.formats.export import Export
from support import assert_same_places, assert_same_rotations

pytestmark = pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")


@pytest.fixture(scope="module")
def walk(clips):
    return clips["walk"].motion[:60]


def hierarchy(motion, file):
    motiondb.save(motion, file)
    return file.read_text(encoding="utf-8").partition("MOTION\n")[0]


def assert_round_trip(motion, file):
    motiondb.save(motion, file)
    back = motiondb.load(file)
    assert_same_places(back, motion, 2e-5)
    assert_same_rotations(back.rotations, motion.rotations, 1e-5)
    assert (back.fps, back.skeleton.space) == (motion.fps, motion.skeleton.space)
    return back


@pytest.mark.parametrize("suffix", [".glb", ".npz"])
@pytest.mark.parametrize("kind", KINDS)
def test_any_motion_comes_back_as_it_was(walk, tmp_path, kind, suffix):
    motion = KINDS[kind](walk)
    assert assert_round_trip(motion, tmp_path / f"a{suffix}").skeleton.same_joints(motion.skeleton)


@pytest.mark.parametrize("suffix", [".glb", ".npz"])
def test_every_dialect_comes_back_as_the_same_bvh(mocap, tmp_path, suffix):
    files = sorted(mocap.glob("dialects/*.bvh"))
    assert files
    for file in files:
        motion = motiondb.load(file)
        back = assert_round_trip(motion, tmp_path / f"a{suffix}")
        assert back.skeleton.roles == motion.skeleton.roles, file.name
        assert hierarchy(back, tmp_path / "b.bvh") == hierarchy(motion, tmp_path / "a.bvh")
        again, space = motiondb.load(tmp_path / "b.bvh"), motion.skeleton.space
        assert (again.skeleton.space, again.skeleton.roles) == (space, motion.skeleton.roles)
        assert_same_places(again, motion, 2e-5)


@pytest.mark.parametrize("suffix", [".glb", ".npz"])
def test_the_same_motion_gives_the_same_bytes(walk, tmp_path, suffix):
    written = []
    for _ in range(2):
        motiondb.save(walk, tmp_path / f"a{suffix}")
        written.append((tmp_path / f"a{suffix}").read_bytes())
    assert written[0] == written[1]


def test_a_long_take_keeps_its_frames_though_times_are_single_precision(tmp_path, walk):
    part = KINDS["no roles"](walk)
    assert_round_trip(replace(part.at(np.arange(72_000) % 12), fps=120), tmp_path / "a.glb")


def test_each_of_several_clips_keeps_its_own_frames_and_rate(walk, tmp_path):
    clips = {"Walk": walk, "Pose": walk[5:6], "Épée": walk[::2]}
    Export().write(clips, tmp_path / "all.glb")
    for name, motion in clips.items():
        back = motiondb.load(f"{tmp_path}/all.glb#{name}")
        assert back.fps == motion.fps
        assert_same_places(back, motion, 1e-5)


def test_a_glb_that_was_resized_elsewhere_is_read_at_its_new_size(walk, tmp_path):
    motiondb.save(walk, file := tmp_path / "a.glb")
    content, binary = unpacked(file)
    next(node for node in content["nodes"] if "extras" in node)["scale"] = [0.8] * 3
    file.write_bytes(glb(content, binary))
    places = motiondb.load(file).world_positions
    np.testing.assert_allclose(places, 0.8 * walk.world_positions, rtol=0, atol=1e-5)


def looks(file):
    """All but the nodes and clips, with each accessor and view replaced by what it holds."""
    content, binary = unpacked(file)

    def resolved(value, key=None):
        if key == "bufferView":
            view = content["bufferViews"][value]
            return binary[view.get("byteOffset", 0) :][: view["byteLength"]], view.get("byteStride")
        if isinstance(value, int) and (key in ("indices", "inverseBindMatrices") or key.isupper()):
            return resolved(content["accessors"][value])
        if isinstance(value, dict):
            return {key: resolved(item, key) for key, item in value.items()}
        return [resolved(item, "") for item in value] if isinstance(value, list) else value

    changing = ("nodes", "animations", "accessors", "bufferViews", "buffers")
    return resolved({key: value for key, value in content.items() if key not in changing})


def assert_character_kept(walk, source, out):
    motiondb.save(walk, out, skeleton=source)
    assert looks(out) == looks(source)
    assert unpacked(out)[0]["nodes"] == unpacked(source)[0]["nodes"]
    assert [clip["name"] for clip in unpacked(out)[0]["animations"]] == [out.stem]


def test_a_character_is_kept_byte_for_byte(walk, tmp_path):
    source = hero(walk[:5]).write(tmp_path / "hero.glb")
    assert_character_kept(walk, source, tmp_path / "walk.glb")


@pytest.mark.parametrize("name", ["CesiumMan", "RobotExpressive"])
def test_a_real_character_is_kept_byte_for_byte(walk, scene, tmp_path, name):
    assert_character_kept(walk, scene / f"{name}.glb", tmp_path / "walk.glb")


def test_a_root_bone_is_added_after_the_joints_that_vertices_name(walk, tmp_path):
    source = hero(walk[:5]).write(tmp_path / "hero.glb")
    motiondb.save(walk, out := tmp_path / "out.glb", skeleton=source, root_motion="bake")
    old, new = looks(source), looks(out)
    (old_skin,), (new_skin,) = old.pop("skins"), new.pop("skins")
    assert new == old
    assert new_skin["joints"] == [*old_skin["joints"], new_skin["skeleton"]]
    before, after = (skin["inverseBindMatrices"]["bufferView"][0] for skin in (old_skin, new_skin))
    assert after[:-64] == before
    baked = motiondb.load(out)
    assert baked.skeleton.names == ("root", *walk.skeleton.names)
    assert np.abs(baked.world_positions[:, 0, 1]).max() < 1e-6
    assert np.abs(baked.world_positions - walk.world_positions[:, :1])[:, 0, ::2].max() < 0.1


@pytest.mark.parametrize("options", [{}, {"loose_feet": True}, {"matrices": True}])
def test_a_character_of_the_same_build_moves_as_the_motion_does(walk, tmp_path, options):
    source = hero(walk[:5], **options).write(tmp_path / "hero.glb")
    motiondb.save(walk, tmp_path / "out.glb", skeleton=source)
    assert_same_places(motiondb.load(tmp_path / "out.glb"), walk, 1e-4)
    children = [
        [node.get("children") for node in unpacked(file)[0]["nodes"]]
        for file in (source, tmp_path / "out.glb")
    ]
    assert children[0] == children[1]


def test_the_clips_that_are_left_out_take_no_room(walk, tmp_path):
    for name, own in (("short", walk[:2]), ("long", walk)):
        source = hero(own).write(tmp_path / f"{name}.glb")
        motiondb.save(walk, tmp_path / f"{name} out.glb", skeleton=source)
    assert unpacked(tmp_path / "short out.glb")[1] == unpacked(tmp_path / "long out.glb")[1]


def test_an_unknown_extension_keeps_the_numbers_of_what_it_may_name(walk, tmp_path):
    file = hero(walk[:2])
    own = {"ACME_fur": {"lengths": file.accessor([1, 2, 3])}}
    file.content |= {"extensionsUsed": list(own), "extensions": own}
    motiondb.save(walk, tmp_path / "out.glb", skeleton=file.write(tmp_path / "hero.glb"))
    content, binary = unpacked(tmp_path / "out.glb")
    accessor = content["accessors"][content["extensions"]["ACME_fur"]["lengths"]]
    start = content["bufferViews"][accessor["bufferView"]]["byteOffset"]
    assert np.frombuffer(binary, "<f4", 3, start).tolist() == [1, 2, 3]


@pytest.mark.parametrize("embedded", [False, True])
def test_the_parts_of_a_gltf_are_packed_into_the_glb(walk, tmp_path, embedded):
    file = hero(walk[:2])
    source = file.write_text(tmp_path / "hero.gltf", embedded=embedded)
    motiondb.save(walk, tmp_path / "out.glb", skeleton=source)
    assert looks(tmp_path / "out.glb") == looks(file.write(tmp_path / "hero.glb"))
    assert texture() in unpacked(tmp_path / "out.glb")[1]
