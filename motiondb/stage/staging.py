"""Staging: actors and props in their places, and their figures at any time."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from motiondb.control.layers.timed import Timed
from motiondb.errors import MotiondbError, suggestion
from motiondb.formats.colours import linear, named_colour
from motiondb.formats.model import Model, composed, transforms
from motiondb.kernels import Floats
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton
from motiondb.stage.actors import Actor, Prop
from motiondb.stage.costumes import costume_of
from motiondb.stage.figures import Figure
from motiondb.stage.layouts import arranged, require_layout, start_of
from motiondb.stage.parts import Part, part_of
from motiondb.stage.person.looks import Looks
from motiondb.stage.props import placement, prop_model
from motiondb.stage.subjects import Subject
from motiondb.stage.ways import floor_point

FRAMED_CLOSELY = 16  # any further actor is framed as a box that goes along the ground
COLOURS = ("#e6e0d6", "#e9b44c", "#5fb3a1", "#d9707a", "#8f9fe0", "#a8c66c", "#c891d1", "#7fc4e6")


@dataclass(frozen=True, eq=False)
class Cast:
    """An actor with its part. `turn` and `shift` take the part into the world."""

    actor: Actor
    name: str
    part: Part
    colour: Floats  # sRGB
    turn: Floats
    shift: Floats

    @property
    def seconds(self) -> float:
        return max(self.part.motion.seconds - self.actor.skip_seconds, 0.0)

    def frame_at(self, time: float) -> int:
        motion = self.part.motion
        return min(int((time + self.actor.skip_seconds) * motion.fps + 1e-6), len(motion) - 1)

    def placed(self, points: Floats) -> Floats:
        return rot.rotate(self.turn, points) + self.shift

    def subject(self, closely: bool) -> Subject:
        motion, boxes = self.part.motion, self.part.boxes
        if not closely:
            motion, boxes = _as_box(self.part)
        roots = np.flatnonzero(motion.skeleton.parents < 0).tolist()
        own = ground.moved(motion[self.frame_at(0) :], self.turn, self.shift, roots)
        return Subject(self.name, own, boxes)


@dataclass(frozen=True, eq=False)
class PlacedProp:
    """`place` is a transform into the world, or into the frame of its holder's `joint`."""

    prop: Prop
    model: Model
    place: Floats
    holder: Cast | None = None
    joint: int = 0


class Staging:
    """Its figures are the actors, in order if no two share a motion, and then the props."""

    def __init__(
        self,
        actors: Sequence[Actor],
        props: Sequence[Prop] = (),
        layout: str = "world",
        crowd: int | None = None,
    ) -> None:
        require_layout(layout, crowd, len(actors))
        costume, part = cache(costume_of), cache(part_of)
        worn = [
            own
            if isinstance(own, Looks | None)
            else costume(os.fspath(own), os.fspath(rig) if rig else None)
            for own, rig in ((actor.character, actor.rig) for actor in actors)
        ]
        cast = [(actor, part(actor.motion, own)) for actor, own in zip(actors, worn, strict=True)]
        self.cast = [_cast(*own, at) for at, own in enumerate(arranged(cast, layout, crowd))]
        groups: dict[object, list[Cast]] = {}
        for one in self.cast:
            key = one.part, one.actor.opacity, id(one.actor.morphs or None)
            groups.setdefault(key, []).append(one)
        _require_morphs(self.cast)
        self.props = list(map(self._placed, props))
        self._figures = [*map(_figure_of, groups.values()), *map(_prop_figure, self.props)]
        # In a crowd, nobody is left standing frozen while the others go on.
        self.seconds = (min if crowd else max)(one.seconds for one in self.cast)

    def figures(self, time: float) -> list[Figure]:
        return [figure(time) for figure in self._figures]

    @cached_property
    def subjects(self) -> list[Subject]:
        return [one.subject(at < FRAMED_CLOSELY) for at, one in enumerate(self.cast)]

    def _placed(self, prop: Prop) -> PlacedProp:
        model, own = prop_model(prop), placement(prop, self.cast[0].part.source.skeleton.space)
        if prop.joint is None:
            return PlacedProp(prop, model, own)
        holder = self._named(prop.held_by)
        joint = holder.part.motion.skeleton.joint(prop.joint)
        square = rot.inverse(posture.t_pose(holder.part.motion).world_rotations[0, joint])
        grip = composed(transforms(square, np.zeros(3)), own)
        return PlacedProp(prop, model, grip, holder, joint)

    def _named(self, name: str | int) -> Cast:
        known = {own: one for n, one in enumerate(self.cast, 1) for own in (str(n), one.name)}
        if str(name) not in known:
            raise MotiondbError(f"no actor '{name}' to hold a prop. {suggestion(str(name), known)}")
        return known[str(name)]


def colour_of(name: str | None, number: int) -> Floats:
    """In sRGB. With no name, that of the actor with this number."""
    return named_colour(name or COLOURS[number % len(COLOURS)])


def tint_of(colour: Floats, opacity: float) -> Floats:
    return np.append(linear(colour), opacity)


def _cast(actor: Actor, part: Part, number: int) -> Cast:
    name = str(number + 1 if actor.name is None else actor.name)
    colour = colour_of(actor.colour, number)
    (x, z, own), (place, heading) = part.track_at(actor.skip_seconds), start_of(actor, part)
    turn, start, wanted = rot.yaw(heading - own), [x, 0, z], floor_point(place)
    return Cast(actor, name, part, colour, turn, wanted - rot.rotate(turn, start))


def _require_morphs(cast: Sequence[Cast]) -> None:
    """Actors who were given the same morphs need not each have them all."""
    sharing: dict[int, list[Cast]] = {}
    for one in cast:
        sharing.setdefault(id(one.actor.morphs), []).append(one)
    for group in sharing.values():
        parts, actor = {one.part for one in group}, group[0].actor
        for name in actor.morphs:
            if not any(part.morph_named(name) for part in parts):
                known = sorted({own for part in parts for own in part.model.morphs})
                remedy = suggestion(str(name), known) if known else "It has none."
                cause = f"the character has no morph target '{name}'."
                file = None if isinstance(actor.character, Looks) else actor.character
                raise MotiondbError(f"{cause} {remedy}", file)


def _figure_of(group: list[Cast]) -> Callable[[float], Figure]:
    """Of actors who share a part, so that they are posed and drawn together."""
    actor, part = group[0].actor, group[0].part
    placings = np.array([transforms(one.turn, one.shift) for one in group])[:, None]
    skips = np.array([one.actor.skip_seconds for one in group], float)
    tints = np.array([tint_of(one.colour, actor.opacity) for one in group])
    morphs = {
        own: Timed(weight=weight)
        for name, weight in actor.morphs.items()
        if (own := part.morph_named(name))
    }

    def figure(time: float) -> Figure:
        weights = {name: weight.weight_at(time) for name, weight in morphs.items()}
        return Figure(part.model, composed(placings, part.joints_at(time + skips)), tints, weights)

    return figure


def _prop_figure(placed: PlacedProp) -> Callable[[float], Figure]:
    own = placed.place[None, None]
    still = Figure(placed.model, own, np.ones((1, 4)), alive=False, stand_in=placed.prop.stand_in)
    if placed.holder is None:
        return lambda _: still
    body = _figure_of([placed.holder])
    return lambda time: replace(still, joints=composed(body(time).joints[0, placed.joint], own))


def _as_box(part: Part) -> tuple[Motion, Floats]:
    places = np.insert(part.track[:, :2], 1, 0.9 * part.size, axis=1)[:, None]
    skeleton = Skeleton(("body",), np.array([-1]), np.zeros((1, 3)))
    half = part.size * np.array([0.45, 0.9, 0.45])
    turns = rot.yaw(part.track[:, 2:])
    return Motion(skeleton, turns, places, part.source.fps), np.array([[-half, half]])
