"""`layer`: a whole run of Layers, and how well its goals and trajectories were met."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from motiondb.control.layers.goal_solving import BEHIND, NEAR
from motiondb.control.layers.goals import Aim, Hit, LookAt, Reach, point_at
from motiondb.control.layers.layer import Layer, Source
from motiondb.control.layers.modules import ClipModule
from motiondb.control.layers.playing import Goal, PlayingGoal
from motiondb.control.layers.projector import Projector
from motiondb.control.layers.stack import Layers
from motiondb.control.trajectories import KEYS, NOW
from motiondb.decode.fits import fit_of
from motiondb.errors import MotiondbError, require_number, warn
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.plan.plan import Fit
from motiondb.plan.targets import MAX_SECONDS
from motiondb.progress import tell

TOLD_FRAMES = 500
FAR_CM = 100.0  # no slack makes up for such a miss
WHOLE = 0.999  # a weight from which on a goal or curve is to be met
# Past these a result is said to miss.
MISS_CM, MISS_DEGREES, DRAWN_CM = 2.0, 10.0, 10.0


@dataclass(frozen=True, eq=False)
class Layered:
    motion: Motion
    fits: tuple[Fit, ...]


def layer(
    base: Source | Layer | Layers,
    *layers: Layer | Goal,
    seconds: float | None = None,
    method: str = "projected",
    projector: Projector | None = None,
    foot_planting: bool = True,
) -> Motion:
    """A whole run of `Layers` with these arguments, or of given Layers, at the base's rate.

    It lasts as long as the base, or `seconds`. A goal that is missed is warned of.
    """
    if not isinstance(stack := base, Layers):
        settings: Any = {"method": method, "projector": projector, "foot_planting": foot_planting}
        stack = Layers(stack, *layers, **settings)
    elif layers or stack._begun:
        raise MotiondbError("Layers can only be run alone, and from their start. Make them anew.")
    return layer_explained(stack, seconds).motion


def length_of(seconds: float) -> float:
    return require_number("the length", seconds, 0.001, MAX_SECONDS + 1)


def layer_explained(stack: Layers, seconds: float | None) -> Layered:
    """Runs `stack`, which has not taken a step yet."""
    sample, seconds = (
        stack._anatomy.sample,
        stack.seconds if seconds is None else length_of(seconds),
    )
    if math.isinf(seconds):
        raise MotiondbError("the base has no end. Give the seconds that the result should last.")
    frames, fps, goals = max(1, round(seconds * sample.fps)), sample.fps, list(stack._goals)
    require_room(frames, len(sample.skeleton))
    for one in (*stack._layers, *goals):
        one.end = seconds
        if one.start() >= seconds:
            warn(f"a layer at {one.start():g} s does nothing, as the result lasts {seconds:.2f} s.")
    if not stack._leading and seconds > (end := stack._base.length) + 1 / fps:
        warn(f"the base ends at {end:.2f} s and then holds still. Loop it, or ask for less.")
    rotations, translations = (np.empty((frames, len(sample.skeleton), size)) for size in (4, 3))
    local, world = np.empty((2, len(sample.skeleton), 7))
    asked, given = np.empty((frames, KEYS, 3)), np.empty((frames, KEYS))
    roots = np.empty((frames, 4))
    changed, facts = np.empty(frames, bool), stack._work.facts[0]
    for frame in range(frames):
        if not frame % TOLD_FRAMES:
            tell("Layering", frame, frames)
        stack._step_into(local, world, None, frame / fps - stack.time)
        rotations[frame], translations[frame] = local[:, :4], local[:, 4:]
        asked[frame], given[frame] = stack._work.keys[NOW, :KEYS], facts["given"]
        roots[frame] = facts["place"].imag, facts["floor"], facts["place"].real, facts["heading"]
        changed[frame] = stack._aiming or not all(one.resting for one in stack._layers)
    tell("Layering", frames, frames)
    motion = _labelled(Motion(sample.skeleton, rotations, translations, fps), stack, changed)
    fits = _goal_fits(goals, motion, roots[:, 3])
    if (given > WHOLE).any():
        asked = rot.rotate(rot.yaw(roots[:, 3, None]), asked) + roots[:, None, :3]
        off = rot.length(motion.places_of(stack._anatomy.body.keys.tolist()) - asked)
        fits.append(_curves_fit(100 * off, given > WHOLE, fps))
    for miss in (miss for fit in fits for miss in fit.misses):
        warn(miss)
    return Layered(motion, tuple(fits))


def _labelled(motion: Motion, stack: Layers, changed: Bools) -> Motion:
    """With the labels of a base that has some. A frame that a layer has `changed` is a seam."""
    base = stack._base.module
    if not isinstance(base, ClipModule) or not (labels := base.recording.motion.labels):
        return motion
    played = np.arange(len(motion)) * base.tempo
    labels = labels.at(played % (len(labels) - 1) if base.recording.reel.looping else played)
    own = replace(labels, seam=labels.seam | changed, trajectory=None, in_place=False, loop=False)
    return motion.with_labels(replace(own, contacts={}) if changed.any() else own)


def _curves_fit(off: Floats, given: Bools, fps: float) -> Fit:
    worst, frame = float(off[given].max()), (off * given).max(axis=1).argmax()
    miss = (
        f"at {frame / fps:.2f} s a joint is {worst:.0f} cm from its curve, as nothing like that "
        "was captured. Add capture, or give more leeway and slack."
    )
    return fit_of("curves", "cm", off[given], (miss,) * (worst > DRAWN_CM))


def _goal_fits(goals: list[PlayingGoal], motion: Motion, headings: Floats) -> list[Fit]:
    """Over the frames in which each has its whole weight."""
    fits, counts, times = [], Counter[str](), np.arange(len(motion)) / motion.fps
    for one in goals:
        if not isinstance(goal := one.item, Hit):
            kind = {Aim: "aim", LookAt: "look"}.get(type(goal), "reach")
            counts[kind] += 1
            own = (
                [one.time] if isinstance(goal, Aim) else [t for t in times if one.weight(t) > WHOLE]
            )
            if own and own[0] < motion.seconds:
                fits.append(
                    _goal_fit(f"{kind} {counts[kind]}", one, np.array(own), motion, headings)
                )
    return fits


def _goal_fit(name: str, one: PlayingGoal, times: Floats, motion: Motion, headings: Floats) -> Fit:
    goal, frames = one.item, times * motion.fps
    assert isinstance(goal, Aim | LookAt | Reach)
    turns, places = (values[:, 0] for values in motion.transforms_of([one.joint]))
    to = np.array([one.anatomy.inside(point_at(goal.target, time)) for time in times])
    to -= signals.interpolate(places, frames)
    unit, most, errors = "cm", MISS_CM, 100 * rot.length(to)
    cause = "the joints turn no further in the capture. Add capture, or give more slack"
    if isinstance(goal, LookAt):
        rows, level = np.rint(frames).astype(int), ground.planar(to[:, ::2])
        gaze = rot.rotate(turns[rows], one.anatomy.gaze)
        unit, most, errors = "degrees", MISS_DEGREES, np.degrees(rot.vector_angle(gaze, to))
        held = np.abs(ground.wrapped(np.angle(level) - headings[rows])) < BEHIND[1]
        if (held := held & (np.abs(level) > NEAR[1])).any():
            errors, times = errors[held], times[held]
        else:
            cause = "its target is behind the body, or right by the head, all the time. Move it"
    elif errors.max() > FAR_CM:
        cause = "its target is out of reach. Move it, or choose times when the body is near"
    worst = float(errors.max())
    miss = f"{name} is off by {worst:.0f} {unit} at {times[errors.argmax()]:.2f} s, as {cause}."
    return fit_of(name, unit, errors, (miss,) * (worst > most))
