"""The interpolators that drive a humanoid's joints, as clips of the glTF document made of it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.formats.gltf.clips import MAX_PLAYED_POSES, Curve, frame_times
from motiondb.formats.gltf.keying import add_baked
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.formats.x3d.elements import Element, moved
from motiondb.formats.x3d.keys import INTERPOLATORS
from motiondb.formats.x3d.parts import RestingBody
from motiondb.formats.x3d.skinning import centres
from motiondb.kernels import Floats
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot

Field = tuple[Element, str]
Curves = dict[Field, Curve]


def add_clips(draft: DraftDocument, scene: Element, body: RestingBody) -> None:
    """One for each TimeSensor that moves a joint. The draft's first nodes are the joints.

    The character is of use without them, so a faulty one is only warned of.
    """
    parents = np.array([joint.joint for joint in body.humanoid.joints])
    allowed = MAX_PLAYED_POSES // len(parents)
    for clock, drivers in _clips(scene, body).items():
        try:
            curves = {key: _curve(driver, clock) for key, driver in drivers.items()}
            _, count, fps = frame_times([*curves.values(), _whole_cycle(clock, curves)], None)
            if count > allowed:
                cause = f"runs past the limit of {MAX_PLAYED_POSES:,} frames times joints in a file"
                raise clock.error(cause, "Split the animation.")
        except MotiondbError as fault:
            warn(f"{fault} That animation is left out.")
            continue
        allowed -= count
        times = np.arange(count) / fps
        rotations, translations = kinematics.local(parents, *_played(body, curves, times))
        values = {
            (joint, path): own[:, joint]
            for path, own in (("rotation", rotations), ("translation", translations))
            for joint in range(len(parents))
        }
        add_baked(draft, clock.text("description") or clock.text("DEF"), fps, count, values)


def _whole_cycle(clock: Element, curves: Curves) -> Curve:
    """Keys need not reach the ends of the cycle. A single key is a pose, however long held."""
    held = all(len(curve.times) == 1 for curve in curves.values())
    times = np.zeros(1) if held else np.array([0, clock.number("cycleInterval", 1)])
    return Curve(times, np.zeros((len(times), 3)), "LINEAR")


def _clips(scene: Element, body: RestingBody) -> dict[Element, dict[Field, Element]]:
    """For each TimeSensor, the interpolator of each field that it drives."""
    elements = list(_all_in(scene))
    named = {(one.file.path, one.text("DEF")): one for one in elements}
    sources: dict[tuple[Element | None, str], list[Element]] = {}
    for route in (one for one in elements if one.tag == "ROUTE"):
        source, target = (
            named.get((route.file.path, route.text(k))) for k in ("fromNode", "toNode")
        )
        field = route.text("toField").removeprefix("set_")
        sources.setdefault((target, field), []).extend([source] if source else [])
    clips: dict[Element, dict[Field, Element]] = {}
    for joint, *_ in body.humanoid.joints:
        for field, tag in INTERPOLATORS.items():
            for driver in dict.fromkeys(sources.get((joint, field), ())):
                for clock in dict.fromkeys(sources.get((driver, "fraction"), ())):
                    if (driver.tag, clock.tag) == (tag, "TimeSensor") and driver.text("key"):
                        clips.setdefault(clock, {})[joint, field] = driver
    return clips


def _all_in(scene: Element) -> Iterator[Element]:
    waiting, met = [scene], {scene}
    while waiting:
        yield (element := waiting.pop())
        own = dict.fromkeys(child for _, child in element.children if child not in met)
        met.update(own)
        waiting += [child for child in own if child.tag != "ProtoDeclare"][::-1]


def _curve(driver: Element, clock: Element) -> Curve:
    keys, seconds = driver.rows("key", 1)[:, 0], clock.number("cycleInterval", 1)
    if driver.tag == INTERPOLATORS["rotation"]:
        values = rot.from_matrix(driver.turns(driver.rows("keyValue", 4)))
    else:
        values = driver.points("keyValue")
    if len(keys) != len(values):
        raise driver.error(f"has {len(values)} values for {len(keys)} keys")
    if (np.diff(keys) < 0).any():
        raise driver.error("has keys that are out of order")
    if seconds <= 0:
        raise clock.error(f"has a cycleInterval of {seconds:g}", "Give a positive one.")
    return Curve(keys.clip(0, 1) * seconds, values, "LINEAR")


def _played(body: RestingBody, curves: Curves, times: Floats) -> tuple[Floats, Floats]:
    """The joints' turns from rest, and their places, in the world."""
    humanoid = body.humanoid
    frames = np.empty((len(times), len(humanoid.joints), 4, 4))
    for joint, (element, parent, between) in enumerate(humanoid.joints):
        turn, shift = (curves.get((element, field)) for field in INTERPOLATORS)
        local = element.matrix(
            rot.to_matrix(turn.at(times)) if turn else None, shift.at(times) if shift else None
        )
        above: Floats = humanoid.matrix if parent < 0 else frames[:, parent]
        frames[:, joint] = np.matmul(above @ between, local)
    turns = frames[..., :3, :3] @ np.linalg.pinv(body.frames[:-1, :3, :3])
    return rot.normalized(rot.from_matrix(turns)), moved(frames, centres(humanoid))
