"""Motion as X3D, read back by us and played by X_ITE."""

import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import motiondb
from formats.foreign_gltf import hero
from formats.odd_motions import KINDS, z_up
from formats.x_ite_page import CHROMIUM, X_ITE, x_ite_page
from motiondb.formats.export import Export
from motiondb.formats.gltf.meshes import character_model
from motiondb.formats.model import transforms
from motiondb.formats.motion_files import open_character
from motiondb.formats.posing import posed
from motiondb.formats.x3d.writing import STANDARD_NAMES, joint_names
from motiondb.motion import rotations as rot
from motiondb.motion.rig import Rig
from support import renamed

pytestmark = pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")

METRES = 2e-5
HOSTILE = "a \"b\" & 'c' <d/> \\ ]]> é"


@pytest.fixture(scope="module")
def walk(clips):
    return clips["run_corner_right"].motion[60:90]


def opened(file):
    return open_character(file.read_bytes(), file)


def read(character, clip=0):
    return character.read(list(character.clips)[clip], Rig(metres=1.0, up="y"), None)[0]


def assert_same_joints(back, motion):
    own = [back.skeleton.names.index(name) for name in joint_names(motion.skeleton)]
    np.testing.assert_allclose(
        back.world_positions[:, own], motion.world_positions, rtol=0, atol=METRES
    )


def skin(character, motion):
    joints = transforms(motion.world_rotations[-1], motion.world_positions[-1])
    return np.vstack([one.places for one in posed(character_model(character, 1.0), joints)])


def test_what_we_write_loads_as_motion(walk, tmp_path):
    motiondb.save(walk, tmp_path / "out.x3d")
    assert_same_joints(motiondb.load(tmp_path / "out.x3d"), walk)


@pytest.mark.parametrize("kind", KINDS)
def test_any_skeleton_reads_back_with_its_joints_in_place(walk, kind, tmp_path):
    motiondb.save(motion := KINDS[kind](walk), file := tmp_path / "out.x3d")
    assert_same_joints(back := read(opened(file)), motion)
    assert len(motion) == 1 or back.fps == pytest.approx(motion.fps)


@pytest.mark.parametrize("mode", ["bake", "remove"])
def test_root_motion_and_rate_are_as_asked(walk, mode, tmp_path):
    motiondb.save(walk, file := tmp_path / "out.x3d", root_motion=mode, fps=24)
    assert_same_joints(read(opened(file)), Export(root_motion=mode, fps=24).prepared(walk))


def test_the_roles_have_standard_names_and_rest_with_the_arms_down(walk, tmp_path):
    motiondb.save(z_up(walk), file := tmp_path / "out.x3d")
    rest = opened(file).read(None, Rig(), None)[0]
    assert rest.skeleton.roles == walk.skeleton.roles
    named = dict(zip(rest.skeleton.names, rest.world_positions[0], strict=True))
    assert rest.skeleton.names[0] == "humanoid_root"
    assert named["l_hip"][0] > named["r_hip"][0]
    assert named["skullbase"][1] > named["l_knee"][1] > named["l_talocrural"][1] > 0
    assert named["l_metatarsophalangeal_2"][2] > named["l_talocrural"][2]
    arm = named["r_radiocarpal"] - named["r_shoulder"]
    assert arm / np.linalg.norm(arm) == pytest.approx([0, -1, 0], abs=1e-4)


def test_a_users_names_stay_text(walk, tmp_path):
    motion = renamed(walk, lambda joint, _: f"{HOSTILE}\x01{joint}")
    Export().write({HOSTILE: motion}, file := tmp_path / "out.x3d")
    scene = ElementTree.parse(file)
    kept = {json.loads(one.get("value")) for one in scene.iter("MetadataString")}
    assert kept == {name.replace("\x01", "\ufffd") for name in motion.skeleton.names}
    assert [one.get("description") for one in scene.iter("TimeSensor")] == [HOSTILE]
    labels = [one.get("DEF") for one in scene.iter() if one.get("DEF")]
    assert len(set(labels)) == len(labels)
    assert all(re.fullmatch(r"[A-Za-z]\w*", label, re.ASCII) for label in labels)


def test_each_of_several_clips_has_a_clock_and_only_the_first_runs(walk, tmp_path):
    clips = {"whole": walk, "pose": walk[5:6], "slow": walk[::2]}
    Export().write(clips, file := tmp_path / "out.x3d")
    character = opened(file)
    assert list(character.clips) == list(clips)
    for number, motion in enumerate(clips.values()):
        assert_same_joints(read(character, number), motion)
    clocks = ElementTree.parse(file).iter("TimeSensor")
    assert [clock.get("enabled") for clock in clocks] == ["true", "false", "false"]


@pytest.mark.parametrize("options", [{}, {"mirrored": True}])
def test_a_characters_skin_moves_as_in_its_glb(walk, options, tmp_path):
    source = hero(walk[:2], **options).write(tmp_path / "hero.glb")
    skins = []
    for file in (tmp_path / "out.x3d", tmp_path / "out.glb"):
        motiondb.save(walk, file, skeleton=source)
        skins.append(skin(character := opened(file), read(character)))
    gaps = np.linalg.norm(skins[0][:, None] - skins[1], axis=-1)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < METRES


def test_a_sidecar_is_in_the_metres_and_axes_of_the_x3d(walk, tmp_path):
    motiondb.save(z_up(walk), tmp_path / "out.x3d", sidecar=True)
    labels = json.loads((tmp_path / "out.labels.json").read_text())
    assert (labels["metres_per_unit"], labels["up"]) == (1, "y")


def test_a_motion_that_is_not_finite_is_refused_and_leaves_no_file(walk, tmp_path):
    translations = walk.translations.copy()
    translations[3, 0, 0] = np.nan
    with pytest.raises(motiondb.MotiondbError, match="not finite"):
        motiondb.save(replace(walk, translations=translations), tmp_path / "out.x3d")
    assert not list(tmp_path.iterdir())


def test_a_character_with_a_faulty_animation_is_read_without_it(walk, tmp_path):
    motiondb.save(walk, file := tmp_path / "out.x3d")
    file.write_bytes(file.read_bytes().replace(b' key="0 ', b' key="', 1))
    with pytest.warns(motiondb.MotiondbWarning, match="30 values for 29 keys.*left out"):
        assert not opened(file).clips


@pytest.fixture(scope="module")
def clips_shown(walk):
    first = renamed(z_up(walk), lambda _, name: f"{name} {HOSTILE}")
    return {HOSTILE: first, "second": first[20:]}


@pytest.fixture(scope="module")
def page(needs, clips_shown, tmp_path_factory):
    needs(CHROMIUM, "Chromium is not installed")
    needs(X_ITE.is_dir(), "x_ite is missing: `make test` installs it with npm")
    Export().write(clips_shown, (folder := tmp_path_factory.mktemp("x_ite")) / "a & b.x3d")
    with x_ite_page(folder, (160, 160)) as (page, troubles):
        page.evaluate("name => load(name)", "a & b.x3d")
        yield page
    assert troubles == []


def gap(joints, motion, frame):
    theirs = [joints[name] for name in joint_names(motion.skeleton)]
    ends, share = [int(np.floor(frame)), int(np.ceil(frame))], frame % 1
    turns = rot.slerp(*motion.rotations[ends], np.full(len(theirs), share))
    places = np.tensordot([1 - share, share], motion.translations[ends], 1)
    ours = motiondb.Motion(motion.skeleton, turns[None], places[None], motion.fps)
    return np.linalg.norm(theirs - ours.world_positions, axis=-1).max()


def test_x_ite_plays_it_by_itself_and_between_frames_too(page, clips_shown):
    motion, seen = clips_shown[HOSTILE], page.evaluate("playing(3)")
    assert len({fraction for fraction, _ in seen}) > 1
    for fraction, joints in seen:
        assert gap(joints, motion, fraction * (len(motion) - 1)) < 1e-4


def test_x_ite_has_the_joints_where_we_put_them_in_each_clip(page, clips_shown):
    for clock, motion in zip(("Clock", "Clock1"), clips_shown.values(), strict=True):
        for frame in (4, len(motion) - 1):
            joints = page.evaluate("own => held(...own)", [frame / (len(motion) - 1), clock])
            assert gap(joints, motion, frame) < METRES


def test_x_ite_shows_both_sides_of_the_body(page):
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())), int)
    blueness = pixels[..., 2] - pixels[..., 0]
    assert min((blueness > 50).sum(), (blueness < -50).sum()) > 30


def test_x_ite_knows_our_standard_names(page):
    known = re.findall(r'"(\w+)"', (X_ITE / "x_ite.d.ts").read_text(encoding="utf-8"))
    assert set(STANDARD_NAMES.values()) <= set(known)
