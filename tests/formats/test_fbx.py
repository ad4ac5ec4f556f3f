"""FBX through a real Blender. Each file costs a start of it, so one file shows several things."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb.errors import MotiondbError, MotiondbWarning
from motiondb.formats.export import Export
from motiondb.formats.fbx import blender, glb_of_fbx
from motiondb.formats.fbx.records import read_tree
from motiondb.formats.fbx.scene import Scene
from motiondb.formats.fbx.takes import read_takes
from motiondb.formats.gltf.document import read_document
from motiondb.formats.motion_files import clips_in
from motiondb.motion import rotations as rot
from motiondb.motion.rig import Rig
from support import assert_same_places, random_frames, renamed, with_other_axes

TARGET = 1e-4  # metres
FRAMES = 12


@pytest.fixture(scope="module")
def program(needs):
    try:
        return blender.require_blender(Path("x.fbx"))
    except MotiondbError as error:
        needs(False, str(error))


@pytest.fixture(scope="module")
def walk(library):
    return motiondb.load(sorted(library.rglob("*walk*.bvh"))[0])[40 : 40 + FRAMES]


@pytest.fixture(scope="module")
def made(program, walk, tmp_path_factory):
    """A folder of our files and of Blender's own, with where Blender saw the joints of each."""
    folder = tmp_path_factory.mktemp("blender")
    motion = replace(walk, fps=30.0)
    for name in ("ours.bvh", "ours.glb", "ours.fbx"):
        motiondb.save(motion, folder / name)
    motiondb.save(motion, folder / "rooted.fbx", root_motion="bake")
    (folder / "pivots.fbx").write_bytes(with_pivots(folder / "ours.fbx"))
    names = [file.name for file in folder.iterdir()]
    job = {"frames": FRAMES, "metres": walk.skeleton.space.metres, "names": names}
    (folder / "job.json").write_text(json.dumps(job))
    script = shutil.copy(Path(__file__).with_name("fbx_in_blender.py"), folder)
    assert program.run(Path(script), 300) == 0
    return folder, json.loads((folder / "seen.json").read_text())


def scene_of(file):
    return Scene(read_tree(file.read_bytes(), file))


def with_pivots(file):
    """As Maya and MotionBuilder write: turns before and after, other orders, and pivots."""
    tree, random = read_tree(file.read_bytes(), file), np.random.default_rng(0)
    scene = Scene(tree)
    for at, model in enumerate(filter(scene.is_bone, scene.models)):
        scene.models[model].put("RotationActive", "bool", "I", 1)
        scene.models[model].put("RotationOrder", "enum", "I", at % 6)
        for name in ("PreRotation", "PostRotation", "RotationPivot", "RotationOffset"):
            scene.models[model].put(name, "Vector3D", "DDD", *random.uniform(-20, 20, 3))
    scene.objects.drop("Pose", "Deformer")
    return tree.packed()


def assert_seen(seen, motion):
    places = np.array([seen[name] for name in motion.skeleton.names]).swapaxes(0, 1)
    np.testing.assert_allclose(places, motion.world_positions, rtol=0, atol=TARGET)


def assert_same_clip(back, motion):
    for part in ("names", "channels", "space"):
        assert getattr(back.skeleton, part) == getattr(motion.skeleton, part)
    assert back.skeleton.parents.tolist() == motion.skeleton.parents.tolist()
    assert (len(back), back.fps) == (len(motion), pytest.approx(motion.fps, rel=1e-6))
    assert_same_places(back, motion, TARGET)


def images(glb):
    document = read_document(glb, Path("x.glb"))
    return [bytes(document.view(image["bufferView"])) for image in document.all("images")]


@pytest.mark.filterwarnings("ignore::motiondb.errors.MotiondbWarning")
def test_every_dialect_of_bvh_comes_back_within_a_tenth_of_a_millimetre(program, mocap, tmp_path):
    files = sorted((mocap / "dialects").glob("*.bvh"))
    assert len(files) > 10

    def there_and_back(file):
        motion, fbx = motiondb.load(file), tmp_path / f"{file.stem}.fbx"
        motiondb.save(motion, fbx)
        motiondb.save(motiondb.load(fbx), tmp_path / file.name)
        return motiondb.load(tmp_path / file.name), motion

    with ThreadPoolExecutor(2) as pool:
        for back, motion in pool.map(there_and_back, files):
            assert_same_clip(back, motion)


def test_clips_keep_their_names_rates_lengths_and_awkward_joints(program, walk, tmp_path):
    odd = {1: "rig:Spine|1", 2: "背骨" * 20 + "1", 3: "背骨" * 20 + "2", 4: "Armature"}
    motion = renamed(with_other_axes(walk, random_frames(walk)), lambda j, name: odd.get(j, name))
    offsets, places = motion.skeleton.offsets.copy(), motion.translations.copy()
    offsets[3] = places[:, 3] = 0  # a bone of no length
    places[:, 6] *= np.linspace(1, 1.5, FRAMES)[:, None]  # and one that stretches
    turns = motion.rotations.copy()
    turns[:, 0] = rot.yaw(np.radians([0, 45, 89.99, 89.9999, 90, 90, 90.001, 170, 190, 270, 0, 90]))
    skeleton = replace(motion.skeleton, offsets=offsets, channels=())
    motion = replace(motion, skeleton=skeleton, rotations=turns, translations=places)
    clips = {f"at {fps:.2f}": replace(motion, fps=fps) for fps in (120, 100, 30 / 1.001, 15)}
    clips |= {"one frame": replace(motion[:1], fps=100), "歩く|" + "long " * 20 + "name": motion}
    file = tmp_path / "all.fbx"
    Export().write(clips, file)

    assert [one.label for one in scene_of(file).objects.all("AnimationStack")] == list(clips)
    reads = clips_in(file.read_bytes(), file)
    assert list(reads) == list(clips)
    for name, clip in clips.items():
        assert_same_clip(reads[name](Rig(), None)[0], clip)
    for take in read_takes(scene_of(file), file):
        angles = (own for (_, name), own in take.moved.items() if name == "Lcl Rotation")
        assert max(np.abs(np.diff(own, axis=0)).max(initial=0) for own in angles) <= 180


@pytest.mark.parametrize("name", ["ours.bvh", "ours.glb", "ours.fbx", "rooted.fbx"])
def test_blender_sees_the_joints_where_we_do(made, walk, name):
    assert_seen(made[1][name], walk)


def test_an_engine_gets_centimetres_y_up_a_plain_root_and_no_extra_bones(made, walk):
    scene = scene_of(made[0] / "rooted.fbx")
    np.testing.assert_allclose(scene.to_gltf(), np.diag([0.01, 0.01, 0.01, 1]))
    named = {record.label: model for model, record in scene.models.items()}
    assert named.keys() == {"Armature", "Mannequin", "root", *walk.skeleton.names}
    assert scene.parents[named["root"]] == named["Armature"]
    assert scene.parents[named[walk.skeleton.names[0]]] == named["root"]
    assert scene.is_bone(named["root"])
    for name in ("Armature", "Mannequin", "root"):
        np.testing.assert_allclose(scene.worlds({})[named[name]][0, :3, :3], np.eye(3), atol=1e-5)
    assert scene.fps == 30


def test_the_same_motion_gives_the_same_bytes(made, walk, tmp_path):
    motiondb.save(replace(walk, fps=30.0), tmp_path / "ours.fbx")
    assert (tmp_path / "ours.fbx").read_bytes() == (made[0] / "ours.fbx").read_bytes()


@pytest.mark.filterwarnings("ignore::motiondb.errors.MotiondbWarning")
@pytest.mark.parametrize("name", ["bare.fbx", "markers.fbx", "pivots.fbx"])
def test_files_of_other_programs_are_read_as_blender_has_them(made, name):
    motion = motiondb.load(made[0] / name, units="m", up="y")
    assert (len(motion), motion.fps) == (FRAMES, 30)
    ours = {one: motion.world_positions[:, at] for at, one in enumerate(motion.skeleton.names)}
    seen = made[1][name]
    assert {one for one in ours if not one.endswith("_end")} == seen.keys()
    for joint, places in seen.items():
        np.testing.assert_allclose(ours[joint], places, rtol=0, atol=TARGET)


def test_a_take_is_named_without_its_armature(made):
    file = made[0] / "bare.fbx"
    assert list(clips_in(file.read_bytes(), file)) == ["Stroll"]


def test_a_file_that_is_read_again_does_not_start_blender_again(made, monkeypatch):
    file = made[0] / "bare.fbx"
    first = glb_of_fbx(file.read_bytes(), file)
    monkeypatch.delattr(blender.Blender, "run")
    assert glb_of_fbx(file.read_bytes(), file) == first


@pytest.mark.filterwarnings("ignore:.*nothing to drive Head_end")  # Blender's leaf bones
def test_a_character_without_animation_takes_motion_and_keeps_its_texture(made, walk, tmp_path):
    hero, texture = made[0] / "hero.fbx", (made[0] / "skin.png").read_bytes()
    with pytest.raises(MotiondbError, match=r"no animation .* --skeleton"):
        motiondb.load(hero)
    for name in ("out.glb", "out.fbx"):
        motiondb.save(walk, tmp_path / name, skeleton=hero)
    as_glb, as_fbx = (motiondb.load(tmp_path / name) for name in ("out.glb", "out.fbx"))
    assert_same_places(as_fbx, as_glb, TARGET)
    joints = [as_glb.skeleton.names.index(name) for name in walk.skeleton.names]
    assert (
        np.abs(np.diff(as_glb.world_positions[:, joints] - walk.world_positions, axis=0)).max()
        < 0.01
    )
    assert images((tmp_path / "out.glb").read_bytes()) == [texture]
    data = (tmp_path / "out.fbx").read_bytes()
    assert images(glb_of_fbx(data, tmp_path / "out.fbx")) == [texture]
    assert b"motiondb-" not in data  # the temporary folder


def test_a_texture_outside_the_folder_is_left_out(made, tmp_path):
    shutil.copy(made[0] / "skin.png", tmp_path)
    (file := tmp_path / "inner" / "hero.fbx").parent.mkdir()
    if os.name == "posix":
        file.with_name("skin.png").symlink_to(tmp_path / "skin.png")
    tree = read_tree((made[0] / "hero.fbx").read_bytes(), file)
    for record in tree.root.first("Objects").all("Video", "Texture"):
        record.first("RelativeFilename").values = [b"../skin.png"]
        record.all("FileName", "Filename")[0].values = [bytes(tmp_path / "skin.png")]
    with pytest.warns(MotiondbWarning, match=r"left out: 'skin\.png'"):
        assert images(glb_of_fbx(tree.packed(), file)) == []


def test_records_are_written_back_as_blender_wrote_them(made):
    data = (made[0] / "bare.fbx").read_bytes()
    assert read_tree(data, Path("bare.fbx")).packed() == data


@pytest.mark.parametrize("share", [0.0001, 0.01, 0.5, 0.99])
def test_a_cut_file_is_told_as_such(made, share):
    data = (made[0] / "ours.fbx").read_bytes()
    with pytest.raises(MotiondbError, match=r"^a\.fbx: the file is cut short"):
        glb_of_fbx(data[: int(share * len(data))], Path("a.fbx"))


def test_what_blender_refuses_is_told_in_one_line(made, capfd):
    tree = read_tree((made[0] / "bare.fbx").read_bytes(), Path("a.fbx"))
    tree.root.drop("Connections")
    with pytest.raises(MotiondbError, match=r"^a\.fbx: Blender could not .*No 'Conn.*version\.$"):
        glb_of_fbx(tree.packed(), Path("a.fbx"))
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_a_files_name_stays_text_in_blenders_command_line(program, walk, tmp_path, monkeypatch):
    """A stand-in for the executable notes its arguments, and runs the script that they name."""
    real = '"$script"' if Path(program.program).name.startswith("python") else '"$@"'
    (stand_in := tmp_path / "blender").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo "Blender 4.5.0" && exit\n'
        f'printf "%s\\n" "$@" > "{tmp_path}/arguments"\nfor script; do :; done\n'
        f'cat "$script" job.json > "{tmp_path}/given"\nexec "{program.program}" {real}\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setenv(blender.VARIABLE, str(stand_in))
    monkeypatch.chdir(tmp_path)
    file = Path("--python-expr quokka'\"; $(touch made) `touch made`.fbx")
    for step in (
        lambda: motiondb.save(walk, file),
        lambda: assert_same_clip(motiondb.load(file), walk),
    ):
        step()
        arguments = Path("arguments").read_text()
        assert {"--background", "--factory-startup", "--disable-autoexec"} < set(arguments.split())
        assert "quokka" not in arguments + Path("given").read_text()
    assert {one.name for one in tmp_path.iterdir()} == {"blender", "arguments", "given", file.name}
