"""A document's animations: which clips they make, and their values at an even rate."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.formats.gltf.document import Document, Json
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import FPS_RANGE, MAX_POSES

Target = tuple[int, str]  # a node, and one of KINDS

KINDS = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
LIKELY_FPS = (30, 24, 25, 60, 50, 48, 90, 100, 120, 240)  # for sparse keys, in this order
OFF_GRID_FPS = 60.0
OWN_RATE = "motiondb_fps"  # where an animation that motiondb wrote keeps its rate
MAX_PLAYED_POSES = MAX_POSES // 4  # frames times joints: playing holds a matrix for each as well
BAKED_FPS = 9.9  # even keys that are sparser than this are an animator's, and not frames


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    values: Floats  # with the two tangents around each, if it is cubic
    interpolation: str

    @classmethod
    def read(cls, document: Document, sampler: Json, kind: str) -> Curve:
        times = document.array(sampler["input"], "SCALAR")[:, 0]
        values = document.array(sampler["output"], KINDS[kind])
        interpolation = sampler.get("interpolation", "LINEAR")
        each = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[interpolation]
        if len(values) != each * len(times):
            raise ValueError(f"a {kind} has {len(values)} values for {len(times)} times")
        if (np.diff(times) < 0).any():
            raise ValueError(f"a {kind} has times that run backwards")
        return cls(times, values, interpolation)

    def at(self, times: Floats) -> Floats:
        """As the specification defines it. A time that is a key's but for rounding is that key."""
        keys, slack = self.times, _slack(times)
        before = np.clip(np.searchsorted(keys, times + slack, "right") - 1, 0, len(keys) - 1)
        after = np.minimum(before + 1, len(keys) - 1)
        span, since = keys[after] - keys[before], times - keys[before]
        share = np.where((since > slack) & (span > 0), since / np.maximum(span, 1e-12), 0)[:, None]
        turns = self.values.shape[1] == 4
        if self.interpolation == "CUBICSPLINE":
            arriving, value, leaving = self.values.reshape(len(keys), 3, -1).swapaxes(0, 1)
            slopes = (1 - share) * leaving[before] - share * arriving[after]
            values = value[before] + share**2 * (3 - 2 * share) * (value[after] - value[before])
            values += span[:, None] * share * (1 - share) * slopes
        elif self.interpolation == "STEP" or not share.any():
            values = self.values[before]
        elif turns:
            start, end = rot.normalized(self.values[[before, after]])
            values = rot.slerp(start, end, share[:, 0])
        else:
            values = self.values[before] + share * (self.values[after] - self.values[before])
        if turns and rot.length(values).min() < 1e-6:
            raise ValueError("a rotation is all zeros")
        return rot.normalized(values) if turns else values


@dataclass(frozen=True, eq=False)
class Animation:
    samplers: dict[Target, Json]
    fps: float | None  # if motiondb wrote it

    def curves(self, document: Document, nodes: Iterable[int]) -> dict[Target, Curve]:
        wanted = ((node, kind) for node in nodes for kind in KINDS if (node, kind) in self.samplers)
        return {key: Curve.read(document, self.samplers[key], key[1]) for key in wanted}


def find_clips(document: Document) -> dict[str, Animation]:
    """The clips that move nodes, under names that can follow `FILE#`."""
    animations = [
        (one, own) for one in document.all("animations") if (own := _samplers(one, document))
    ]
    targets = Counter(target for _, own in animations for target in own)
    # Older converters write an animation for each joint, and all are to be played at once.
    if len(animations) > 1 and max(targets.values()) == 1:
        nameless = not any(one.get("name") for one, _ in animations)
        by_joint = all(len({node for node, _ in own}) == 1 for _, own in animations)
        if nameless or (by_joint and len(animations) > 4):
            animations = [({}, {key: own[key] for _, own in animations for key in own})]
    names = [re.sub(r"[/\\@]", "_", str(one.get("name", ""))) for one, _ in animations]
    clips = (Animation(own, _own_fps(one)) for one, own in animations)
    return dict(zip(distinct(names, "clip"), clips, strict=True))


def distinct(names: Sequence[str], noun: str) -> list[str]:
    """The names as valid text, with a number for each that is missing or taken."""
    names = [name.encode(errors="replace").decode().strip() for name in names]
    taken, kept = set(names), set()
    for number, name in enumerate(names):
        if not name or name in kept:
            name = f"{name or noun}_{number}"
            while name in taken:
                name += "_"
            names[number] = name
            taken.add(name)
        kept.add(name)
    return names


def frame_times(curves: Sequence[Curve], own_fps: float | None) -> tuple[float, int, float]:
    """The first key's time, the number of frames from there to the last key, and their rate."""
    keys = np.unique(np.concatenate([curve.times for curve in curves] or [np.zeros(1)]))
    since, slack = keys - keys[0], _slack(keys) + 1e-4

    def fits(fps: float, times: Floats) -> bool:
        return bool(np.abs(times - np.rint(times * fps) / fps).max() <= slack)

    densest = max((curve.times for curve in curves), key=len, default=keys)
    rates: list[float] = [own_fps] if own_fps else []
    if len(densest) > 2 and (step := float(np.ptp(densest)) / (len(densest) - 1)) > 1e-5:
        baked = [round(1 / step), round(1.001 / step) / 1.001, 1 / step]
        even = np.abs(np.diff(densest) - step).max() < 2 * slack
        rates += [
            rate for rate in baked if even and rate > BAKED_FPS and fits(rate, densest - densest[0])
        ]
    # An evenly keyed curve tells the rate, unless others have keys between its own.
    fitting = (rate for rate in (*rates, *LIKELY_FPS) if fits(rate, since))
    fps = float(next(fitting, max([OFF_GRID_FPS, *rates[:1]])))
    return float(keys[0]), int(np.ceil((since[-1] - slack) * fps).clip(0)) + 1, fps


def _slack(times: Floats) -> float:
    """How far single precision may have moved a time."""
    return 1e-6 + 2.4e-7 * float(np.abs(times).max())


def _samplers(animation: Json, document: Document) -> dict[Target, Json]:
    samplers = dict(enumerate(animation["samplers"]))
    return {
        (document.index("nodes", target["node"]), target["path"]): samplers[channel["sampler"]]
        for channel in animation["channels"]
        if "node" in (target := channel["target"]) and target["path"] in KINDS
    }


def _own_fps(animation: Json) -> float | None:
    extras = animation.get("extras")
    fps = extras.get(OWN_RATE) if isinstance(extras, dict) else None
    return fps if isinstance(fps, int | float) and FPS_RANGE[0] <= fps <= FPS_RANGE[1] else None
