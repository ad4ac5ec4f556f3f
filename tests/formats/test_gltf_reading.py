"""Clips of other programs' glTF files, against answers that are worked out by hand."""

import numpy as np
import pytest

import motiondb
from formats.foreign_gltf import Gltf, about_z, crane, hero, matrix, oddities, swinging
from motiondb.motion import rotations as rot
from support import assert_same_places


@pytest.fixture
def read(tmp_path):
    def read(file, clip=""):
        return motiondb.load(f"{file.write(tmp_path / 'in.glb')}{clip}", units="m", up="y")

    return read


def assert_hook(motion, seconds, place, metres=1e-6):
    hook = motion.world_positions[round(seconds * motion.fps), motion.skeleton.joint("hook")]
    np.testing.assert_allclose(hook, place, rtol=0, atol=metres)


def swung(degrees):
    return [np.cos(np.radians(degrees)), 1 + np.sin(np.radians(degrees)), 0]


@pytest.mark.parametrize(
    ("name", "seconds", "place"),
    [
        ("linear", 1 / 3, swung(30)),
        ("linear", 1, swung(90)),
        ("the short way", 1 / 3, swung(30)),
        ("step", 14 / 30, swung(0)),
        ("step", 0.5, swung(90)),
        ("step", 1, swung(180)),
        # A third of the way along a span of 1.5 s, the four weights are 20, 6, 7 and -3 in 27.
        ("cubic place", 1, [1 + 14 / 27, 1 + 9 / 27, 13 / 27]),
        ("cubic place", 2, [3, 1, 1]),
        ("late", 0, swung(0)),
        ("late", 1, swung(90)),
        ("ranges that differ", 0.2, [1.2, 2, 0.1]),
        ("ranges that differ", 2, [2, 3, 1]),
        ("one key", 0, swung(30)),
        ("off the grid", 0.1, swung(40 * 0.1 / 0.1234)),
        ("off the grid", 47 / 60, swung(-30)),
        *((layout, 1.5, [2, 1, 0.5]) for layout in ("strided", "sparse", "only sparse")),
    ],
)
def test_a_clip_is_sampled_as_the_specification_says(read, name, seconds, place):
    assert_hook(read(oddities()[name]), seconds, place)


def test_a_cubic_rotation_follows_its_tangents_and_stays_a_rotation(read):
    still, tangent = [0, 0, 0, 0], [0, 0, 8, 0]
    keys = [still, rot.IDENTITY, tangent, still, rot.IDENTITY, still]
    assert_hook(
        read(crane().animate("mast", "rotation", [0, 1], keys, "CUBICSPLINE")), 0.5, [0, 2, 0]
    )


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_rotations_may_be_normalized_integers(read, dtype):
    motion = read(swinging(degrees=(0, 60), dtype=dtype, normalized=True))
    assert_hook(motion, 1, swung(60), 2 / np.iinfo(dtype).max)


@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 3, 0.5), (-1, 1, 1), (-2, -1, -1), (-1, -1, 1)])
def test_a_still_parent_moves_turns_and_scales_the_joints(read, scale, as_matrix):
    stand = {"translation": [5, 0, 0], "rotation": about_z(90)[0], "scale": np.array(scale, float)}
    file = crane({"matrix": matrix(**stand)} if as_matrix else stand)
    motion = read(file.animate("mast", "rotation", [0, 1], about_z(0, 90)))
    x, y, _ = np.multiply(swung(30), scale)
    assert motion.skeleton.names == ("base", "mast", "hook")
    assert_hook(motion, 1 / 3, [5 - y, x, 0])


def test_a_moving_parent_is_a_joint_and_its_scale_counts(read):
    motion = read(swinging().animate("stand", "scale", [0, 1], [[1, 1, 1], [1, 3, 1]]))
    assert motion.skeleton.names == ("stand", "base", "mast", "hook")
    assert_hook(motion, 1, [0, 6, 0])


def test_nodes_with_no_skin_are_joints_too(read):
    del (file := swinging()).content["skins"]
    assert_hook(read(file), 1, swung(90))


@pytest.mark.parametrize(
    ("times", "fps", "frames"),
    [
        (np.arange(25) / 24, 24, 25),
        (np.arange(1, 49) / 24, 24, 48),
        (np.arange(40) / 15, 15, 40),
        (np.arange(3000) / 120, 120, 3000),
        (np.arange(900) * 1001 / 30000, 30000 / 1001, 900),
        ((np.arange(60) / 30).round(4), 30, 60),
        (100 + np.arange(60) / 60, 60, 60),
        (np.array([0, 1, 7, 20]) / 24, 24, 21),
        (np.array([0, 3, 4, 50]) / 25, 25, 51),
        ([0, 1, 2], 30, 61),
        ([0, 0.1234, 0.777], 60, 48),
        ([0.5], 30, 1),
    ],
)
def test_the_frame_rate_is_the_one_that_the_keys_lie_on(read, times, fps, frames):
    motion = read(swinging(times, np.arange(len(times))))
    assert (motion.fps, len(motion)) == (pytest.approx(fps, rel=1e-12), frames)


def test_a_given_rate_retimes_the_same_frames(tmp_path):
    file = swinging().write(tmp_path / "in.glb")
    motion = motiondb.load(file, units="m", up="y", source_fps=60)
    assert (motion.fps, len(motion)) == (60, 31)


def several():
    file = crane()
    for degrees, name in enumerate(("Wave", "Run fast", "rig|a/b", "2", ""), 1):
        file.animate("mast", "rotation", [0], about_z(10 * degrees), clip=name)
    return file


@pytest.mark.parametrize(
    ("clip", "degrees"),
    [("Wave", 10), ("run FAST", 20), ("1", 20), ("rig|a_b", 30), ("2", 40), ("clip_4", 50)],
)
def test_a_clip_is_chosen_by_its_name_or_else_its_number(read, clip, degrees):
    assert_hook(read(several(), f"#{clip}"), 0, swung(degrees))


def test_with_no_clip_named_the_first_is_used_with_a_warning(read):
    with pytest.warns(motiondb.MotiondbWarning, match="of its 5 clips .* the first is used"):
        assert_hook(read(several()), 0, swung(10))


def test_a_misspelt_clip_gets_a_suggestion(read):
    with pytest.raises(motiondb.MotiondbError, match=r"no clip 'Wafe'\. Did you mean 'Wave'"):
        read(several(), "#Wafe")


def test_nameless_animations_of_different_joints_are_one_clip(read):
    file = swinging().animate("base", "translation", [0, 1], [[0, 0, 0], [0, 0, 4]], clip="b")
    for animation in file.content["animations"]:
        del animation["name"]
    assert_hook(read(file), 1, [0, 2, 4])


def test_a_clip_that_moves_only_a_face_is_no_motion(read):
    with pytest.raises(motiondb.MotiondbError, match="no animation of its joints"):
        read(crane().animate("hook", "weights", [0, 1], [0, 1]))


def test_a_clip_that_moves_only_a_prop_is_passed_over(read):
    (file := crane()).node("lamp")
    file.animate("lamp", "translation", [0, 5], [[0, 0, 0], [1, 0, 0]], clip="Flicker")
    assert_hook(read(file.animate("mast", "rotation", [0, 1], about_z(0, 90))), 1, swung(90))


def test_the_bind_pose_is_the_skins_though_the_nodes_were_saved_in_another(clips, tmp_path):
    file = hero(walk := clips["walk"].motion[:5])
    file.content["nodes"][file.number("LeftLeg")]["rotation"] = about_z(70)[0].tolist()
    motion = motiondb.load(file.write(tmp_path / "hero.glb"))
    np.testing.assert_allclose(motion.skeleton.offsets, walk.skeleton.offsets, rtol=0, atol=1e-6)
    assert rot.angle_between(motion.rotations, walk.rotations).max() < 1e-5


def test_a_file_with_no_joints_says_so(read):
    (file := Gltf()).node("box")
    with pytest.raises(motiondb.MotiondbError, match="no joints"):
        read(file)


@pytest.mark.parametrize("options", [{}, {"loose_feet": True}])
def test_a_character_reads_as_the_body_that_it_was_made_from(clips, tmp_path, options):
    walk = clips["walk"].motion[:40]
    motion = motiondb.load(hero(walk, **options).write(tmp_path / "hero.glb"))
    assert motion.skeleton.same_joints(walk.skeleton)
    assert motion.skeleton.roles == walk.skeleton.roles
    assert motion.fps == walk.fps
    assert_same_places(motion, walk, 1e-5)
    assert rot.angle_between(motion.rotations, walk.rotations).max() < 1e-5


@pytest.mark.parametrize("embedded", [False, True])
def test_a_gltf_reads_as_its_glb_does(clips, tmp_path, embedded):
    file = hero(clips["walk"].motion[:5])
    parts = motiondb.load(file.write_text(tmp_path / "hero.gltf", embedded=embedded))
    assert_same_places(parts, motiondb.load(file.write(tmp_path / "hero.glb")), 0)
