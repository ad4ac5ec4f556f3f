"""Clips as an X3D 4 scene, with a skinned H-Anim 2 humanoid that plays them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import BinaryIO

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.model import Model, transforms
from motiondb.formats.posing import posed
from motiondb.formats.x3d.keys import Fields, clip_nodes, joint_fields
from motiondb.formats.x3d.markup import node, quoted, start, token
from motiondb.formats.x3d.setting import FOLLOWER, setting_nodes
from motiondb.formats.x3d.skin_nodes import Skin
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import NOT_FINITE, Motion
from motiondb.motion.posture import UP, turned_at
from motiondb.motion.skeleton import ARM, SIDES, Skeleton

ROOT = "humanoid_root"
_LIMBS = {"hip": "hip", "knee": "knee", "ankle": "talocrural", "toe": "metatarsophalangeal_2"}
_LIMBS |= {"shoulder": "shoulder", "elbow": "elbow", "wrist": "radiocarpal"}
STANDARD_NAMES = {
    "pelvis": "sacroiliac",
    "spine": "vl5",
    "chest": "vt6",
    "neck": "vc4",
    "head": "skullbase",
    **{f"{side}_{part}": f"{side[0]}_{name}" for side in SIDES for part, name in _LIMBS.items()},
}
_VERTEBRA = re.compile(r"v[ltc]\d\d?")


def write_x3d(clips: Mapping[str, Motion], model: Model, rest: Motion, stream: BinaryIO) -> None:
    """`rest` is one pose of the clips' skeleton, in which the model's skin is stored."""
    if not all(np.isfinite(motion.world_positions).all() for motion in clips.values()):
        raise MotiondbError(NOT_FINITE)
    stream.writelines(text.encode() for text in _document(clips, model, rest))


def _document(clips: Mapping[str, Motion], model: Model, rest: Motion) -> Iterator[str]:
    skeleton, centres = rest.skeleton, rest.world_positions[0]
    bound = posed(model, transforms(rest.world_rotations[0], centres))
    skin, names = Skin(bound, model.joints, model.morphs), joint_names(skeleton)
    joints, corners = model.hull
    reach = rot.length(corners).max(axis=1)[:, None]
    keyed, places, followed = dict[str, tuple[Fields, float]](), [], []
    for name, motion in clips.items():
        fields = joint_fields(motion, rest, [f"hanim_{own}" for own in names])
        travel = motion.world_positions[:, skeleton.pelvis] * [1, 0, 1]
        keyed[name] = fields | {(FOLLOWER, "translation"): travel}, motion.fps
        places.append(motion.world_positions[:, joints])
        followed.append(places[-1] - travel[:, None])
    box = _box(np.vstack(places), reach)

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield start("X3D", profile="Immersive", version="4.0")
    made = node("meta", name="generator", content="motiondb")
    yield node("head", node("component", name="HAnim", level=2), made)
    yield start("Scene")
    yield from setting_nodes(box, _box(np.vstack(followed), reach))
    own = {"version": "2.0", "skeletalConfiguration": "BASIC" if skeleton.roles else "CUSTOM"}
    yield start("HAnimHumanoid", DEF="Humanoid", name="humanoid", **own)
    yield from _joints(skeleton, names, centres, skin)
    yield from skin.nodes(box)
    for name in dict.fromkeys([ROOT, *names]):
        yield node("HAnimJoint", USE=f"hanim_{name}", containerField="joints")
    yield "</HAnimHumanoid>\n"
    yield from clip_nodes(keyed)
    yield "</Scene>\n</X3D>\n"


def arms_down(pose: Motion) -> Motion:
    """H-Anim's neutral pose has the arms hanging, so its animations expect that."""
    for shoulder, _, wrist in filter(None, (pose.skeleton.limb(side, ARM) for side in SIDES)):
        (places,) = pose.world_positions
        pose = turned_at(pose, shoulder, rot.between(places[wrist] - places[shoulder], -UP))
    return pose


def joint_names(skeleton: Skeleton) -> list[str]:
    """The standard's for the roles, and the rig's own for the rest. Several roots get none."""
    own = [token(name, "joint") for name in skeleton.names]
    known = {
        joint: own[joint] if _VERTEBRA.fullmatch(own[joint]) else STANDARD_NAMES[role]
        for role, joint in skeleton.roles.items()
        if role in STANDARD_NAMES
    }
    roots = skeleton.children(-1)
    known[roots[0] if len(roots) == 1 else -1] = ROOT
    wanted = known | {joint: name for joint, name in enumerate(own) if joint not in known}
    names = dict(zip(wanted, distinct(list(wanted.values()), "joint"), strict=True))
    return [names[joint] for joint in range(len(skeleton))]


def _joints(skeleton: Skeleton, names: list[str], centres: Floats, skin: Skin) -> Iterator[str]:
    """Without recursion, as a chain may be thousands long. A humanoid has exactly one root."""
    waiting: list[int | None] = [*skeleton.children(-1)[::-1]]
    if ROOT not in names:
        yield start("HAnimJoint", DEF=f"hanim_{ROOT}", name=ROOT, containerField="skeleton")
        waiting.insert(0, None)
    while waiting:
        if (joint := waiting.pop()) is None:
            yield "</HAnimJoint>\n"
            continue
        name = names[joint]
        held = {"containerField": "skeleton"} if name == ROOT else {}
        fields = {"name": name, **held, "center": centres[joint], **skin.weights(joint)}
        yield start("HAnimJoint", DEF=f"hanim_{name}", **fields)
        own = quoted(skeleton.names[joint])
        yield node("MetadataString", containerField="metadata", name="rig_name", value=own)
        yield from skin.displacers(joint)
        waiting += [None, *skeleton.children(joint)[::-1]]


def _box(places: Floats, reach: Floats) -> Floats:
    """(2, 3), around joints at `places` (frames, joints, 3) and all within their `reach`."""
    return np.array([(places.min(0) - reach).min(0), (places.max(0) + reach).max(0)])
