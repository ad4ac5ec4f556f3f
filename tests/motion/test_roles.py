"""Roles under the usual naming schemes, and from shape where names say nothing."""

import re

import numpy as np
import pytest

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion.joint_names import words
from motiondb.motion.roles import find_roles
from support import random_frames, renamed, with_other_axes

# Where the joints of a T-pose are, on the left, in centimetres.
PLACES = {
    "floor": (0, 0, 0), "pelvis": (0, 95, 0), "seat": (0, 93, 0), "waist": (0, 103, 0),
    "spine": (0, 115, 0), "ribs": (0, 125, 0), "chest": (0, 135, 0), "neck": (0, 150, 0),
    "nape": (0, 155, 0), "head": (0, 160, 1), "crown": (0, 180, 1), "eye": (3, 168, 9),
    "collar": (3, 145, 0), "shoulder": (18, 145, 0), "biceps": (32, 145, 0),
    "elbow": (46, 145, 0), "forearm": (58, 145, 0), "wrist": (71, 145, 0), "palm": (79, 145, 0),
    "finger": (83, 145, 0), "nail": (86, 145, 0), "hip": (9, 92, 0), "thigh": (9, 71, 0),
    "knee": (9, 50, 0), "calf": (9, 29, 0), "ankle": (9, 8, 0), "heel": (9, 0, -5),
    "arch": (9, 5, 3), "toe": (9, 1, 13), "tip": (9, 1, 20), "tail1": (0, 90, -10),
    "tail2": (0, 80, -50), "tail3": (0, 60, -85), "tail4": (0, 40, -110), "blade": (75, 145, 60),
    "cape1": (0, 140, -12), "cape2": (0, 100, -20), "cape3": (0, 60, -25),
}  # fmt: skip
TRUNK = ["pelvis", "spine", "chest", "neck", "head"]
LIMBS = ["hip", "knee", "ankle", "toe", "shoulder", "elbow", "wrist"]
BENDS = {"hip": (-0.4, 0, 0.1), "knee": (0.8, 0, 0), "shoulder": (0, 0, -1), "elbow": (0, -1, 0)}

# A scheme is its two sides and its chains. A chain hangs from the joint before its ">", a joint is
# "name=place", "*" is the side, and "~" a space.
SCHEMES = {
    "CMU": """Left Right; Hips=pelvis LowerBack=pelvis Spine=spine Spine1=chest Neck=neck
        Neck1=nape Head=head; Hips> *HipJoint=pelvis *UpLeg=hip *Leg=knee *Foot=ankle *ToeBase=toe;
        Spine1> *Shoulder=chest *Arm=shoulder *ForeArm=elbow *Hand=wrist *FingerBase=wrist
        *HandIndex1=palm""",
    "Mixamo": """Left Right; Hips=pelvis Spine=waist Spine1=spine Spine2=chest Neck=neck Head=head
        HeadTop_End=crown; Hips> *UpLeg=hip *Leg=knee *Foot=ankle *ToeBase=toe *Toe_End=tip;
        Spine2> *Shoulder=collar *Arm=shoulder *ForeArm=elbow *Hand=wrist *HandIndex1=palm""",
    "Rokoko": """Left Right; Root=floor Hips=pelvis Spine1=waist Spine2=spine Spine4=chest
        Neck=neck Head=head; Hips> *Thigh=hip *Shin=knee *Foot=ankle *Toe=toe *ToeTip=tip;
        Spine4> *Shoulder=collar *Arm=shoulder *ForeArm=elbow *Hand=wrist""",
    "MotionBuilder": """Left Right; Reference=floor Hips=pelvis Spine=spine Spine1=chest Neck=neck
        Head=head; Hips> *UpLeg=hip *UpLegRoll=thigh *Leg=knee *LegRoll=calf *Foot=ankle
        *ToeBase=toe; Spine1> *Shoulder=collar *Arm=shoulder *ArmRoll=biceps *ForeArm=elbow
        *ForeArmRoll=forearm *Hand=wrist""",
    "UE4": """l r; root=floor; root> ik_foot_root=floor ik_foot_*=ankle; root> ik_hand_root=floor
        ik_hand_gun=wrist ik_hand_*=wrist; root> pelvis=pelvis spine_01=waist spine_02=spine
        spine_03=chest neck_01=neck head=head; pelvis> thigh_*=hip thigh_twist_01_*=thigh;
        thigh_*> calf_*=knee calf_twist_01_*=calf; calf_*> foot_*=ankle ball_*=toe;
        spine_03> clavicle_*=collar upperarm_*=shoulder lowerarm_*=elbow
        lowerarm_twist_01_*=forearm; lowerarm_*> hand_*=wrist index_01_*=palm""",
    "UE5": """l r; root=floor pelvis=pelvis spine_01=waist spine_02=waist spine_03=spine
        spine_04=ribs spine_05=chest neck_01=neck neck_02=nape head=head; pelvis> thigh_*=hip
        calf_*=knee foot_*=ankle ankle_bck_*=heel; foot_*> ankle_fwd_*=arch; foot_*> ball_*=toe;
        spine_05> clavicle_*=collar upperarm_*=shoulder lowerarm_*=elbow hand_*=wrist
        wrist_inner_*=wrist; upperarm_*> upperarm_twist_01_*=biceps; root> ik_foot_root=floor
        ik_foot_*=ankle""",
    "Biped": """L R; Bip01=pelvis Bip01~Footsteps=floor; Bip01> Bip01~Pelvis=pelvis
        Bip01~Spine=waist Bip01~Spine1=spine Bip01~Spine2=chest Bip01~Neck=neck Bip01~Head=head
        Bip01~HeadNub=crown; Bip01~Spine> Bip01~*~Thigh=hip Bip01~*~Calf=knee Bip01~*~Foot=ankle
        Bip01~*~Toe0=toe Bip01~*~Toe0Nub=tip; Bip01~Neck> Bip01~*~Clavicle=collar
        Bip01~*~UpperArm=shoulder Bip01~*~Forearm=elbow Bip01~*~Hand=wrist""",
    "Poser": """l r; hip=pelvis abdomen=spine chest=chest neck=neck head=head *Eye=eye;
        hip> *Buttock=seat *Thigh=hip *Shin=knee *Foot=ankle *Toe=toe;
        chest> *Collar=collar *Shldr=shoulder *ForeArm=elbow *Hand=wrist""",
    "Genesis": """l r; hip=pelvis abdomenLower=waist abdomenUpper=spine chestLower=ribs
        chestUpper=chest neckLower=neck neckUpper=nape head=head; hip> pelvis=seat *ThighBend=hip
        *ThighTwist=thigh *Shin=knee *Foot=ankle *Metatarsals=arch *Toe=toe *BigToe=tip;
        *Foot> *Heel=heel; chestUpper> *Collar=collar *ShldrBend=shoulder *ShldrTwist=biceps
        *ForearmBend=elbow *ForearmTwist=forearm *Hand=wrist""",
    "Xsens": """Left Right; Pelvis=pelvis L5=waist L3=spine T12=ribs T8=chest Neck=neck Head=head;
        Pelvis> *UpperLeg=hip *LowerLeg=knee *Foot=ankle *Toe=toe;
        T8> *Shoulder=collar *UpperArm=shoulder *ForeArm=elbow *Hand=wrist""",
    "SMPL": """left right; pelvis=pelvis spine1=waist spine2=spine spine3=chest neck=neck
        head=head; pelvis> *_hip=hip *_knee=knee *_ankle=ankle *_foot=toe;
        spine3> *_collar=collar *_shoulder=shoulder *_elbow=elbow *_wrist=wrist *_hand=palm""",
    "SMPL in FBX": """m_avg_L m_avg_R; m_avg_root=floor m_avg_Pelvis=pelvis m_avg_Spine1=waist
        m_avg_Spine2=spine m_avg_Spine3=chest m_avg_Neck=neck m_avg_Head=head; m_avg_Pelvis>
        *_Hip=hip *_Knee=knee *_Ankle=ankle *_Foot=toe; m_avg_Spine3> *_Collar=collar
        *_Shoulder=shoulder *_Elbow=elbow *_Wrist=wrist *_Hand=palm""",
    "H-Anim 1": """l r; HumanoidRoot=pelvis vl5=waist vl1=spine vt6=ribs vt1=chest vc4=neck
        vc2=nape skullbase=head; HumanoidRoot> sacroiliac=seat *_hip=hip *_knee=knee *_ankle=ankle
        *_subtalar=arch *_midtarsal=toe *_metatarsal=tip; vt1> *_sternoclavicular=collar
        *_acromioclavicular=collar *_shoulder=shoulder *_elbow=elbow *_wrist=wrist""",
    "H-Anim 2": """l r; humanoid_root=pelvis vl5=spine vt1=chest vc4=neck skullbase=head;
        humanoid_root> sacroiliac=seat *_hip=hip *_knee=knee *_talocrural=ankle
        *_tarsometatarsal_2=arch *_metatarsophalangeal_2=toe; vt1> *_sternoclavicular=collar
        *_shoulder=shoulder *_elbow=elbow *_radiocarpal=wrist""",
    "mocopi": """l r; root=pelvis torso_1=waist torso_4=spine torso_6=ribs torso_7=chest
        neck_1=neck neck_2=nape head=head; root> *_up_leg=hip *_low_leg=knee *_foot=ankle
        *_toes=toe; torso_7> *_shoulder=collar *_up_arm=shoulder *_low_arm=elbow *_hand=wrist""",
    "Rigify": """L R; root=floor spine=pelvis spine.001=waist spine.002=spine spine.003=chest
        spine.004=neck spine.005=nape spine.006=head; spine> pelvis.*=pelvis; spine> thigh.*=hip
        shin.*=knee foot.*=ankle heel.02.*=heel; foot.*> toe.*=toe; spine.003> breast.*=collar;
        spine.003> shoulder.*=collar upper_arm.*=shoulder forearm.*=elbow hand.*=wrist""",
    "Rigify's deforming bones": """L R; DEF-spine=pelvis DEF-spine.001=spine DEF-spine.003=chest
        DEF-spine.004=neck DEF-spine.006=head; DEF-spine> DEF-thigh.*=hip DEF-thigh.*.001=thigh
        DEF-shin.*=knee DEF-shin.*.001=calf DEF-foot.*=ankle DEF-toe.*=toe; DEF-spine.003>
        DEF-shoulder.*=collar DEF-upper_arm.*=shoulder DEF-upper_arm.*.001=biceps
        DEF-forearm.*=elbow DEF-forearm.*.001=forearm DEF-hand.*=wrist""",
    "VRM": """J_Bip_L J_Bip_R; Root=floor J_Bip_C_Hips=pelvis J_Bip_C_Spine=waist
        J_Bip_C_Chest=spine J_Bip_C_UpperChest=chest J_Bip_C_Neck=neck J_Bip_C_Head=head;
        J_Bip_C_Hips> *_UpperLeg=hip *_LowerLeg=knee *_Foot=ankle *_ToeBase=toe;
        J_Bip_C_UpperChest> *_Shoulder=collar *_UpperArm=shoulder *_LowerArm=elbow *_Hand=wrist""",
}
SPELLINGS = {
    "as it is": str,
    "in a namespace": "take|Left_Actor:{}".format,
    "in upper case": str.upper,
    "run together": lambda name: re.sub("[ _.-]", "", name).lower(),
}
EXTRAS = {
    "fingers": "".join(f"; *Hand> *a{n}=palm *b{n}=finger *c{n}=nail" for n in range(4)),
    "a tail": "; Hips> t1=tail1 t2=tail2 t3=tail3 t4=tail4",
    "a cape": "; Spine2> c1=cape1 c2=cape2 c3=cape3",
    "a sword": "; LeftHand> sword=blade",
    "two swords": "; *Hand> *Sword=blade",
}


def body(scheme, places=PLACES, bent=True):
    """A few poses of the scheme, and the place that each of its joints has."""
    sides, *chains = (part.split() for part in scheme.split(";"))
    names, parents, points, labels, turns = [], [], [], [], []
    for chain in chains:
        for side, role_side, x in zip(sides, ("left_", "right_"), (1, -1), strict=True):
            parent = -1
            for joint in chain:
                name, _, place = joint.replace("*", side).replace("~", " ").partition("=")
                if place and name not in names:
                    sign = x if "*" in joint else 1
                    names.append(name)
                    parents.append(parent)
                    points.append(np.multiply(places[place], (sign, 1, 1)) / 100)
                    labels.append(role_side * ("*" in joint) + place)
                    turns.append(np.multiply(BENDS.get(place, (0, 0, 0)), (1, sign, sign)))
                parent = names.index(name.rstrip(">"))
    offsets = np.array(points) - np.vstack([points, np.zeros(3)])[parents]
    turns = np.linspace(0, bent, 4)[:, None, None] * np.array(turns)
    rotations = rot.about(rot.normalized(turns), rot.length(turns))
    skeleton = motiondb.Skeleton(tuple(names), parents, offsets)
    return motiondb.Motion(skeleton, rotations, np.tile(offsets, (4, 1, 1)), 30), labels


def numbered(motion):
    return renamed(motion, lambda joint, _: f"bone{joint}")


def assert_right(roles, labels, trunk=TRUNK):
    wanted = [*trunk, *(f"{side}_{part}" for side in ("left", "right") for part in LIMBS)]
    assert {role: labels[roles[role]] for role in wanted if role in roles} == {r: r for r in wanted}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_usual_schemes_are_known_by_name(scheme, spelling):
    motion, labels = body(SCHEMES[scheme])
    roles, told = find_roles(renamed(motion, lambda _, name: SPELLINGS[spelling](name)))
    assert_right(roles, labels)
    assert told == "names"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_usual_schemes_are_known_by_shape_in_any_axes(scheme):
    motion, labels = body(SCHEMES[scheme])
    roles, told = find_roles(numbered(with_other_axes(motion, random_frames(motion))))
    # Only its name tells a neck that carries the arms from a chest.
    assert_right(roles, labels, ["pelvis"] if scheme == "Biped" else TRUNK)
    assert told == "shape"


@pytest.mark.parametrize(
    "extra", [*EXTRAS.values(), "".join(EXTRAS.values())], ids=[*EXTRAS, "all"]
)
def test_what_else_a_body_carries_does_not_mislead_the_shape(extra):
    motion, labels = body(SCHEMES["Mixamo"] + extra)
    roles, told = find_roles(numbered(motion))
    assert_right(roles, labels)
    assert told == "shape"


def test_straight_legs_with_no_toes_leave_the_sides_unsure():
    motion, _ = body(SCHEMES["Xsens"].replace("*Toe=toe", ""), bent=False)
    roles, told = find_roles(numbered(motion))
    assert told == "shape, unsure"
    assert len(set(roles.values())) == 17


def test_toes_tell_the_sides_of_a_t_pose():
    motion, labels = body(SCHEMES["Mixamo"], bent=False)
    roles, told = find_roles(numbered(motion))
    assert_right(roles, labels)
    assert told == "shape"


@pytest.mark.parametrize("wrist", ["Hand", "Paw"])
def test_named_sides_are_kept_against_the_shape_and_that_is_said(wrist):
    motion, _ = body(SCHEMES["Xsens"].replace("Left Right", "Right Left").replace("Hand", wrist))
    roles, told = find_roles(motion)
    found = [motion.skeleton.names[roles[role]] for role in ("left_ankle", "left_wrist")]
    assert (found, told) == (["LeftFoot", f"Left{wrist}"], "names, against the shape")


def quadruped(foreleg):
    back = {"pelvis": (0, 92, 0), "spine": (0, 95, 40), "chest": (0, 92, 80), "neck": (0, 105, 95)}
    drops = {"collar": 0, "shoulder": 0, "elbow": 42, "wrist": 84}
    front = {part: (9, 8 + (84 - drop) * foreleg, 80) for part, drop in drops.items()}
    return PLACES | back | front | {"head": (0, 120, 110)}


FOUR_LEGS = """l r; a=pelvis b=spine c=chest d=neck e=head; a> *1=hip *2=knee *3=ankle *4=toe;
    c> *5=shoulder *6=elbow *7=wrist; a> t1=tail1 t2=tail2 t3=tail3"""
GRID = {f"{x}_{y}": (2 * x, 3 * y, 0) for x in range(5) for y in range(40)}
FINGERS = [" ".join(f"f{x}{y}={x}_{y}" for y in range(3, 7)) for x in range(5)]
NO_BIPEDS = {
    "four like legs": (FOUR_LEGS, quadruped(1), False),
    "four like legs that move": (FOUR_LEGS, quadruped(1), True),
    "short forelegs": (FOUR_LEGS, quadruped(0.7), False),
    "a snake": ("l r; " + " ".join(f"s{y}=0_{y}" for y in range(40)), GRID, False),
    "a hand": ("l r; w=2_0" + "".join(f"; w> {finger}" for finger in FINGERS), GRID, False),
    "a hand with a jointed palm": (
        "l r; w=2_0 p=3_1; w> {}; w> {}; w> {}; p> {}; p> {}".format(*FINGERS),
        GRID,
        False,
    ),
    "a prop": ("l r; grip=0_0 blade=0_9", GRID, False),
}


@pytest.mark.parametrize("thing", NO_BIPEDS)
def test_what_is_no_biped_gets_no_roles_from_its_shape(thing):
    assert find_roles(numbered(body(*NO_BIPEDS[thing])[0])) == ({}, "nothing")


def test_a_name_is_split_only_into_words_that_are_known():
    assert words("MIXAMORIGLEFTFOREARM") == words("mixamorigLeftForeArm")
    for whole in ("bright", "handle", "root", "ribs", "leg", "roll", "ring", "collar", "shoulder"):
        assert words(whole) == (whole,)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
@pytest.mark.parametrize("folder", ["dialects", "bandai"])
def test_real_capture_has_the_same_roles_by_name_and_by_shape(mocap, folder):
    for path in sorted((mocap / folder).glob("*.bvh")):
        sample = motiondb.load(path).sampled(15)
        roles, told = find_roles(sample)
        assert told == "names", path.name
        if "upper_body" not in path.name:
            assert len(roles) >= 17, path.name
            assert find_roles(numbered(sample))[0] == roles, path.name
