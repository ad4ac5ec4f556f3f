"""A motion as an X3D 4 scene: a skinned H-Anim 2 humanoid, its interpolators and two viewpoints.

H-Anim joints have no axes of their own. Each turns about its `center`, from the pose of the skin.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motiondb.formats.gltf.clips import distinct
from motiondb.formats.model import Model, transforms
from motiondb.formats.posing import posed
from motiondb.formats.x3d.markup import node, numbers, quoted, start, token
from motiondb.formats.x3d.skin_nodes import Skin
from motiondb.kernels import Floats
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, SIDES, Skeleton

ROOT = "humanoid_root"
_LIMBS = {"hip": "hip", "knee": "knee", "ankle": "talocrural", "toe": "metatarsophalangeal"}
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
STILL = 5e-7  # metres, or of a quaternion: less than is written
FIELD_OF_VIEW, VIEW_PITCH = 0.6, 0.2  # radians


def x3d_text(title: str, motion: Motion, model: Model, rest: Motion) -> Iterator[str]:
    """`rest` is one pose of the motion's skeleton, in which the model's skin is stored."""
    skeleton, centres, places = motion.skeleton, rest.world_positions[0], motion.world_positions
    skin = Skin(
        posed(model, transforms(rest.world_rotations[0], centres)), model.joints, model.morphs
    )
    names = joint_names(skeleton)
    joints, corners = model.hull
    reach = np.zeros((len(skeleton), 1))
    reach[joints, 0] = rot.length(corners).max(axis=1)
    box = _box(places, reach)

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield start("X3D", profile="Immersive", version="4.0")
    about = (
        node("meta", name=n, content=c) for n, c in (("title", title), ("generator", "motiondb"))
    )
    yield node("head", node("component", name="HAnim", level=2), *about)
    yield start("Scene")
    yield node("Background", skyColor=[0.82, 0.84, 0.87])
    yield node("DirectionalLight", direction=[-0.4, -0.8, -0.45], **{"global": True})
    yield _viewpoint("The whole motion", box)
    travel = (places[:, skeleton.pelvis] - places[0, skeleton.pelvis]) * [1, 0, 1]
    following = _viewpoint("Following", _box(places - travel[:, None], reach))
    yield node("Transform", following, DEF="Follower")
    yield start("HAnimHumanoid", DEF="Humanoid", name="humanoid", version="2.0")
    yield from _joints(skeleton, names, centres, skin)
    yield from skin.nodes(box)
    for name in dict.fromkeys([ROOT, *names]):
        yield node("HAnimJoint", USE=f"hanim_{name}", containerField="joints")
    yield "</HAnimHumanoid>\n"
    seconds = numbers(max(len(motion) - 1, 1) / motion.fps, 9)
    yield node("TimeSensor", DEF="Clock", description=title, cycleInterval=seconds, loop=True)
    yield from _animation(motion, rest, names)
    yield from _driven("Follower", "translation", travel, len(motion))
    yield "</Scene>\n</X3D>\n"


def arms_down(pose: Motion) -> Motion:
    """H-Anim's neutral pose has the arms hanging, so its animations expect that."""
    skeleton, (places,), rotations = pose.skeleton, pose.world_positions, pose.rotations.copy()
    for shoulder, _, wrist in filter(None, (skeleton.limb(side, ARM) for side in SIDES)):
        own, down = pose.world_rotations[0, shoulder], np.array([0.0, -1, 0])
        turn = rot.between(places[wrist] - places[shoulder], down)
        rotations[0, shoulder] = rot.multiply(rotations[0, shoulder], rot.inverse(own), turn, own)
    return replace(pose, rotations=rotations)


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


def _animation(motion: Motion, rest: Motion, names: list[str]) -> Iterator[str]:
    from scipy.spatial.transform import Rotation

    parents, centres = motion.skeleton.parents, rest.world_positions[0]
    turned = rot.multiply(motion.world_rotations, rot.inverse(rest.world_rotations))
    rotations, translations = kinematics.local(parents, turned, motion.world_positions)
    shifts = translations - centres + np.where(parents[:, None] < 0, 0, centres[parents])
    for joint, name in enumerate(names):
        vectors = Rotation.from_quat(rotations[:, joint]).as_rotvec()
        angles = rot.length(vectors)[:, None]
        axes = np.where(angles > STILL, vectors / np.maximum(angles, STILL), [0, 0, 1])
        if angles.max() > STILL or name == ROOT:  # so that even a motionless one has a clip
            yield from _driven(f"hanim_{name}", "rotation", np.hstack([axes, angles]), len(motion))
        if np.abs(shifts[:, joint]).max() > STILL:
            yield from _driven(f"hanim_{name}", "translation", shifts[:, joint], len(motion))


def _driven(target: str, field: str, values: Floats, frames: int) -> Iterator[str]:
    if np.ptp(values, axis=0).max() <= STILL and target != f"hanim_{ROOT}":
        values, frames = values[[0, -1]], 2
    name, keys = f"{field}_of_{target}", numbers(np.linspace(0, 1, frames), 9)
    tag = "OrientationInterpolator" if field == "rotation" else "PositionInterpolator"
    yield node(tag, DEF=name, key=keys, keyValue=values)
    yield _route("Clock", "fraction_changed", name, "set_fraction")
    yield _route(name, "value_changed", target, f"set_{field}")


def _route(source: str, output: str, target: str, field: str) -> str:
    return node("ROUTE", fromNode=source, fromField=output, toNode=target, toField=field)


def _box(places: Floats, reach: Floats) -> Floats:
    """(2, 3), around joints at `places` (frames, joints, 3) and all within their `reach`."""
    return np.array([(places.min(0) - reach).min(0), (places.max(0) + reach).max(0)])


def _viewpoint(description: str, box: Floats) -> str:
    """From the front and a little above, with all of the box in view."""
    centre, away = box.mean(axis=0), math.dist(*box) / 2 / math.sin(FIELD_OF_VIEW / 2)
    return node(
        "Viewpoint",
        description=description,
        position=centre + away * np.array([0, math.sin(VIEW_PITCH), math.cos(VIEW_PITCH)]),
        orientation=[1, 0, 0, -VIEW_PITCH],
        centerOfRotation=centre,
        fieldOfView=FIELD_OF_VIEW,
    )
