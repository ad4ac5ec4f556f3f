"""H-Anim characters as bodies that perform."""

import re

import numpy as np
import pytest

import motiondb
from formats.test_web_tools import (
    Case,
    judge,  # noqa: F401 (a fixture)
)
from formats.test_x3d import POINTS, SKIN, SQUARE, humanoid, joint, picture, shape, x3d
from motiondb import MotiondbError, MotiondbWarning
from motiondb.errors import held_warnings
from motiondb.formats.bodies import load_body
from motiondb.motion import rotations as rot
from motiondb.motion.drivers import find_drivers
from motiondb.motion.skeleton import Skeleton
from motiondb_preprocessing import build

BOX = "<Box size='0.06 0.06 0.06'/>"


def doll(old=False, knee_in=0.0, vertebrae=1):
    """A body of boxes with its arms hanging, under the names of H-Anim 2 or 1."""

    def chain(names, places, last=""):
        for name, place in zip(names[::-1], places[::-1], strict=True):
            at = " ".join(map(str, place))
            box = f"<Transform translation='{at}'>{shape(BOX)}</Transform>"
            last = joint(name, f"<HAnimSegment>{box}</HAnimSegment>{last}", center=at)
        return last

    foot, wrist = ("talocrural", "metatarsophalangeal_2"), "radiocarpal"
    foot, wrist = (("ankle", "midtarsal"), "wrist") if old else (foot, wrist)
    legs = arms = ""
    for side, x in (("l", 0.1), ("r", -0.1)):
        knee = x + knee_in * (side == "r")
        places = [(x, 0.92, 0), (knee, 0.5, 0), (x, 0.07, 0), (x, 0.03, 0.12)]
        legs += chain([f"{side}_{part}" for part in ("hip", "knee", *foot)], places)
        places = [(2 * x, y, 0) for y in (1.44, 1.14, 0.88)]
        arms += chain([f"{side}_{part}" for part in ("shoulder", "elbow", wrist)], places)
    head = chain(["vc4", "skullbase"], [(0, 1.55, 0), (0, 1.63, 0)])
    heights = np.linspace(1.05, 1.45, vertebrae)
    back = chain(
        [f"vt{n}" for n in range(vertebrae, 0, -1)], [(0, y, 0) for y in heights], head + arms
    )
    hips = joint("sacroiliac", legs, center="0 0.92 0")
    return x3d(humanoid(joint("humanoid_root", hips + back, center="0 0.88 0")))


def body_of(text, folder):
    (folder / "doll.x3d").write_text(text)
    return load_body(folder / "doll.x3d", None)


def performing(body, motion):
    with held_warnings():
        return body.performing(motion)


@pytest.fixture(scope="module")
def walk(clips):
    return clips["run_corner_right"].motion[60:150]


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("named", [True, False])
def test_roles_follow_from_either_versions_names_or_from_defs(old, named, tmp_path):
    text = doll(old) if named else re.sub(r" name='\w+'", "", doll(old))
    skeleton = body_of(text, tmp_path).motion.skeleton
    roles = {role: skeleton.names[at] for role, at in skeleton.roles.items()}
    trunk = [roles[role] for role in ("pelvis", "chest", "neck", "head")]
    assert trunk == ["humanoid_root", "vt1", "vc4", "skullbase"]
    assert roles["right_wrist"] == ("r_wrist" if old else "r_radiocarpal")
    assert roles["left_toe"] == ("l_midtarsal" if old else "l_metatarsophalangeal_2")


@pytest.mark.parametrize("knee_in", [0.04, 0.08])
def test_a_knee_off_its_legs_line_neither_twists_nor_bows_the_leg(knee_in, walk, tmp_path):
    sound, odd = (performing(body_of(doll(knee_in=k), tmp_path), walk) for k in (0, knee_in))
    leg = sound.skeleton.having("right_hip", "right_knee", "right_ankle")
    apart = rot.angle_between(sound.world_rotations[:, leg], odd.world_rotations[:, leg])
    assert np.degrees(apart).mean() < 3
    assert np.degrees(apart).max() < 10


def test_a_back_of_many_vertebrae_bends_at_all_of_them(walk, tmp_path):
    rotations = walk.rotations.copy()
    rotations[:, walk.skeleton.roles["spine"]] = rot.about([1, 0, 0], 0.8)
    bent = motiondb.Motion(walk.skeleton, rotations, walk.translations, walk.fps)
    moved = performing(body_of(doll(vertebrae=17), tmp_path), bent)
    back = [at for at, name in enumerate(moved.skeleton.names) if name.startswith("vt")]
    bends = rot.angle_between(moved.rotations[:, back], rot.IDENTITY)
    assert bends.max() < 0.25
    assert bends.sum(axis=1).min() > 0.7


def test_numbered_finger_joints_are_driven_by_named_ones():
    def hand(*names):
        names = ("hips", "chest", "wrist", *names)
        roles = {"pelvis": 0, "chest": 1, "left_wrist": 2}
        return Skeleton(names, np.arange(len(names)) - 1, np.ones((len(names), 3)), roles=roles)

    parts = "carpometacarpal", "metacarpophalangeal", "carpal_proximal_interphalangeal"
    drivers = find_drivers(hand("Ring1", "Ring2"), hand(*(f"l_{part}_4" for part in parts)))
    assert [drivers.get(at) for at in (3, 4, 5)] == [None, 3, 4]


def test_a_still_x3d_is_no_motion_and_a_build_passes_it_by(walk, tmp_path):
    (tmp_path / "doll.x3d").write_text(doll())
    with pytest.raises(MotiondbError, match="no animation of its joints"):
        motiondb.load(tmp_path / "doll.x3d")
    motiondb.save(walk, tmp_path / "walk.bvh")
    with held_warnings() as said:
        assert len(build(tmp_path).clips) == 1
    assert "doll" not in "".join(said)


def test_the_khronos_validator_accepts_a_dressed_character(judge, walk, tmp_path):  # noqa: F811
    (tmp_path / "a.png").write_bytes(picture(mode="RGBA", colour=(9, 9, 9, 99)))
    coloured = SQUARE.replace(POINTS, f"{POINTS}<ColorRGBA color='{'1 0 0 0.5 ' * 4}'/>")
    extras = shape("<Sphere/>", "<ImageTexture url='a.png'/>") + shape(coloured, "<UnlitMaterial/>")
    extras += "<HAnimDisplacer name='smile' coordIndex='1' displacements='0 1 0'/>"
    weighted = "name='vc4' skinCoordIndex='0 1 2 3' skinCoordWeight='1 2 3 4'"
    text = re.sub(r"name='vc4'([^>]*>)", rf"{weighted}\1{extras}", doll())
    (tmp_path / "doll.x3d").write_text(text.replace("</HAnimHumanoid>", SKIN + "</HAnimHumanoid>"))
    cases = {mode: Case(tmp_path / f"{mode}.glb") for mode in ("keep", "bake")}
    with held_warnings():
        for mode, case in cases.items():
            motiondb.save(walk, case.file, skeleton=tmp_path / "doll.x3d", root_motion=mode)
    assert not any(case.faults() for case in judge(cases).values())


def test_a_real_character_walks_on_hinged_knees_and_elbows(mocap, scene):
    with pytest.warns(MotiondbWarning, match="JoeBodyTexture29.png' is missing"):
        body = load_body(scene / "JoeKick.x3d", None)
    moved = performing(body, motiondb.load(mocap / "locomotion/16_15.bvh")[1:])
    for part, forward in (("knee", 1), ("elbow", -1)):
        turns = moved.rotations[:, moved.skeleton.having(f"left_{part}", f"right_{part}")]
        degrees = np.degrees(2 * np.arctan(turns[..., :3] / turns[..., 3:]))
        assert (forward * degrees[..., 0]).min() > -2
        assert (forward * degrees[..., 0]).max(axis=0).min() > 25
        assert np.abs(degrees[..., 1:]).max() < 8
