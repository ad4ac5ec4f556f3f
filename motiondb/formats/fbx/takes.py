"""An FBX's takes, read and written as values for each frame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.formats.fbx.records import Record
from motiondb.formats.fbx.scene import CHANNELS, CUSTOM_RATE, RATES, TICKS, Moved, Scene
from motiondb.formats.gltf.clips import MAX_PLAYED_POSES, OWN_RATE, Curve, frame_times
from motiondb.kernels import Floats
from motiondb.motion.motion import FPS_RANGE

AXES = ("d|X", "d|Y", "d|Z")
STEP, LINEAR, CUBIC = 0x2, 0x4, 0x8  # flags of a key
STILL = 1e-6  # a curve that changes less, in degrees or centimetres, gets only its end keys


@dataclass(frozen=True)
class FbxTake:
    name: str
    fps: float
    frames: int
    moved: Moved


def read_takes(scene: Scene, path: Path) -> Iterator[FbxTake]:
    """Those that key a model, each from its first key to its last."""
    for stack in scene.objects.all("AnimationStack"):
        layers = [_curves(scene, layer) for layer, _ in scene.linked(stack, "AnimationLayer")]
        if not (layers := [layer for layer in layers if layer]):
            continue
        if len(layers) > 1:
            cause = f"of the {len(layers)} layers of '{stack.label}', only the first is read."
            warn(f"{cause} Merge them before export.", path)
        curves = layers[0]
        stated = stack.properties().get(OWN_RATE, [scene.fps])[0]
        stated = stated if FPS_RANGE[0] <= stated <= FPS_RANGE[1] else None
        start, frames, fps = frame_times([curve for curve, _ in curves.values()], stated)
        if frames > (allowed := MAX_PLAYED_POSES // len(scene.models)):
            cause = f"'{stack.label}' has over {allowed:,} frames, the limit for this scene."
            raise MotiondbError(f"{cause} Split the take.", path)
        times, moved = start + np.arange(frames) / fps, dict[tuple[int, str], Floats]()
        for (model, channel, axis), (curve, usual) in curves.items():
            if (model, channel) not in moved:
                moved[model, channel] = np.tile(usual, (frames, 1))
            moved[model, channel][:, axis] = curve.at(times)[:, 0]
        yield FbxTake(_clip_name(stack.label, scene), fps, frames, moved)


def _clip_name(name: str, scene: Scene) -> str:
    """Blender puts the armature's name before a take's, once for each trip through it."""
    owners = {"Armature", *(model.label for model in scene.models.values())}
    while (split := name.partition("|"))[2] and split[0] in owners:
        name = split[2]
    return name


def _curves(scene: Scene, layer: Record) -> dict[tuple[int, str, int], tuple[Curve, Floats]]:
    """By model, channel and axis, each with the channel's value where it has no curve."""
    own, curves = {node for node, _ in scene.linked(layer, "AnimationCurveNode")}, {}
    for model, record in scene.models.items():
        for node, channel in scene.linked(record, "AnimationCurveNode"):
            if node not in own or channel not in CHANNELS:
                continue
            pairs = zip(AXES, scene.properties(model)[channel], strict=True)
            usual = np.array([node.properties().get(axis, [one])[0] for axis, one in pairs], float)
            for keys, axis in scene.linked(node, "AnimationCurve"):
                if axis in AXES and len(times := keys.array("KeyTime") / scene.ticks):
                    curves[model, channel, AXES.index(axis)] = _curve(keys, times), usual
    return curves


def _curve(keys: Record, times: Floats) -> Curve:
    """As a cubic, since one curve may mix kinds of key."""
    values, repeats = keys.array("KeyValueFloat").astype(float), keys.array("KeyAttrRefCount")
    if len(values) != len(times) or not np.isfinite(values).all() or (np.diff(times) < 0).any():
        raise ValueError("a curve makes no sense")
    if repeats.sum() != len(times):
        return Curve(times, values[:, None], "LINEAR")
    flags = np.repeat(keys.array("KeyAttrFlags"), repeats)[:-1]
    if (flags & STEP).all() or not (flags & (STEP | CUBIC)).any():
        return Curve(times, values[:, None], "STEP" if (flags & STEP).all() else "LINEAR")
    stored = np.repeat(keys.array("KeyAttrDataFloat").reshape(-1, 4)[:, :2], repeats, axis=0)
    straight = np.diff(values) / np.maximum(np.diff(times), 1e-9)
    slopes = np.where(flags[:, None] & CUBIC, np.nan_to_num(stored[:-1]), straight[:, None])
    rows = np.column_stack([np.append(0, slopes[:, 1]), values, np.append(slopes[:, 0], 0)])
    # A step among other keys holds its value until just before the next.
    held = np.flatnonzero((flags & STEP > 0) & (np.diff(times) > 1e-4))
    rows[held, 2] = 0
    rows = np.insert(rows, held + 1, rows[held] * [0, 1, 0], axis=0)
    return Curve(
        np.insert(times, held + 1, times[held + 1] - 5e-5), rows.reshape(-1, 1), "CUBICSPLINE"
    )


def add_takes(scene: Scene, takes: Sequence[FbxTake], fps: float) -> None:
    """To a file that has none, with a key on every frame."""
    root, taken = scene.root, {one.values[0] for one in scene.objects.children}
    numbers = (number for number in count(1000) if number not in taken)
    made: Counter[str] = Counter()

    def make(kind: str, name: str, *targets: tuple[int, str]) -> Record:
        number, label = next(numbers), f"{name}\0\1{kind.replace('Animation', 'Anim')}"
        record = scene.objects.add(kind, "LSS", number, label, "")
        record.closed = True
        made[kind] += 1
        for target, slot in targets:
            link: tuple[Any, ...] = ("OP", number, target, slot) if slot else ("OO", number, target)
            root.first("Connections").add("C", "SLLS"[: len(link)], *link)
        return record

    longest = 0
    for take in takes:
        times = np.rint(np.arange(take.frames) / take.fps * TICKS).astype(np.int64)
        end, stack = int(times[-1]), make("AnimationStack", take.name)
        longest = max(longest, end)
        for name in ("Local", "Reference"):
            stack.put(f"{name}Start", "KTime", "L", 0)
            stack.put(f"{name}Stop", "KTime", "L", end)
        stack.put(OWN_RATE, "double", "D", take.fps, flags="U")  # the file itself has only one rate
        layer = make("AnimationLayer", take.name, (stack.values[0], "")).values[0]
        for (model, channel), values in take.moved.items():
            node = make("AnimationCurveNode", channel[4], (layer, ""), (model, channel))
            usual = scene.properties(model)[channel]
            scene.models[model].put(channel, channel, "DDD", *usual, flags="A+")
            for axis, column in zip(AXES, values.T, strict=True):
                node.put(axis, "Number", "D", column[0], flags="A")
                _add_keys(make("AnimationCurve", "", (node.values[0], axis)), times, column)
        listed = root.first("Takes").add("Take", "S", take.name)
        listed.add("FileName", "S", f"{take.name}.tak")
        for name in ("LocalTime", "ReferenceTime"):
            listed.add(name, "LL", 0, end)

    for kind, total in made.items():
        root.first("Definitions").add("ObjectType", "S", kind).add("Count", "I", total)
    root.first("Definitions").first("Count").values[0] += made.total()
    mode = next((mode for mode, rate in RATES.items() if abs(rate - fps) < 1e-4), CUSTOM_RATE)
    scene.settings.put("TimeMode", "enum", "I", mode)
    scene.settings.put("CustomFrameRate", "double", "D", fps)
    scene.settings.put("TimeSpanStop", "KTime", "L", longest)


def _add_keys(curve: Record, times: Any, values: Floats) -> None:
    if np.ptp(values) < STILL:
        times = np.unique(times[[0, -1]])
        values = np.full(len(times), values[0])
    curve.add("Default", "D", values[0])
    curve.add("KeyVer", "I", 4008)
    curve.add("KeyTime", "l", times)
    curve.add("KeyValueFloat", "f", values)
    curve.add("KeyAttrFlags", "i", [LINEAR])
    # No slopes, and two weights of a third each, packed as 16-bit integers.
    curve.add("KeyAttrDataFloat", "f", np.array([0, 0, 3333 << 16 | 3333, 0], "<u4").view("<f4"))
    curve.add("KeyAttrRefCount", "i", [len(times)])
