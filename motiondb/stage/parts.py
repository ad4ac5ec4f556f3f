"""Part: a motion on the model that shows it, over a floor at height 0."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motiondb.formats.model import Model, transforms
from motiondb.joins.stitcher import stitch
from motiondb.kernels import Floats
from motiondb.motion import contacts, ground
from motiondb.motion import rotations as rot
from motiondb.motion.grounding import NEAR_FLOOR_METRES
from motiondb.motion.motion import Motion, require_finite
from motiondb.motion.rig import body_size
from motiondb.plan.plan import Plan
from motiondb.stage.costumes import Costume
from motiondb.stage.figures import Figure
from motiondb.stage.mannequin.building import mannequin_model
from motiondb.stage.person.building import Person, person_of
from motiondb.stage.person.looks import Looks

BARE_METRES = 0.03  # below the lowest joint of a body that has no feet


@dataclass(frozen=True, eq=False)
class Part:
    """`source` is the motion as it was given but lowered by `floor`, and `motion` that on the
    model's skeleton. It has a `person` if the model is the built-in one."""

    source: Motion
    motion: Motion
    model: Model
    plan: Plan | None = None
    floor: float = 0.0
    person: Person | None = None

    @cached_property
    def size(self) -> float:
        return body_size(self.source.skeleton, self.source)

    @cached_property
    def boxes(self) -> Floats:
        return self.model.boxes(len(self.motion.skeleton))

    @cached_property
    def track(self) -> Floats:
        """The source's ground root: x, z and heading."""
        return ground.find_track(self.source)

    @cached_property
    def girth(self) -> float:
        """How far the body usually reaches from its root, over the ground."""
        times = np.linspace(0, self.motion.seconds, 9)
        hull = Figure(self.model, self.joints_at(times), np.ones((1, 4))).hull()
        roots = np.array([self.track_at(time)[:2] for time in times])
        reach = np.percentile(rot.length(hull[..., ::2] - roots[:, None]), 90, axis=1)
        return float(np.median(reach))

    def track_at(self, time: float) -> Floats:
        return self.track[min(int(time * self.source.fps + 1e-6), len(self.source) - 1)]

    def joints_at(self, times: Floats) -> Floats:
        """(times, joints, 3, 4). The first and last poses are held."""
        motion = self.motion
        frames = np.clip(times * motion.fps, 0, len(motion) - 1)
        ends = np.array([np.floor(frames), np.ceil(frames)], int)
        return between(motion.world_rotations[ends], motion.world_positions[ends], frames % 1)

    def morph_named(self, name: str) -> str | None:
        """The model's own spelling."""
        known = {own.casefold(): own for own in self.model.morphs}
        return name if name in self.model.morphs else known.get(str(name).casefold())


def between(turns: Floats, places: Floats, shares: Floats) -> Floats:
    """Transforms (count, joints, 3, 4) part of the way between two near poses (2, count, ...)."""
    share = shares[:, None, None]
    later = np.copysign(share, rot.dot(*turns)[..., None])
    turn = rot.normalized((1 - share) * turns[0] + later * turns[1])
    return transforms(turn, places[0] + share * (places[1] - places[0]))


def part_of(given: Motion | Plan, costume: Costume | Looks | None) -> Part:
    plan, motion = (given, stitch(given)) if isinstance(given, Plan) else (None, given)
    require_finite(motion)
    floor = floor_under(motion)
    if isinstance(costume, Costume) and motion.skeleton.same_joints(costume.body.motion.skeleton):
        # Its own clips were made with its soles, and not its joints, on the floor.
        floor *= abs(floor) > NEAR_FLOOR_METRES * body_size(motion.skeleton, motion)
    source = lowered(motion, floor)
    if costume is None:
        return Part(source, source, mannequin_model(source), plan, floor)
    if isinstance(costume, Looks):
        person = person_of(source, costume)
        return Part(source, source, person.model, plan, floor, person)
    return Part(source, *costume.wearing(source), plan, floor)


def floor_under(motion: Motion) -> float:
    skeleton = motion.skeleton
    if skeleton.floor is not None or contacts.foot_joints(skeleton):
        return contacts.find_floor(motion)
    below = BARE_METRES * body_size(skeleton, motion)
    shown = motion.world_positions[:, len(ground.above_body(skeleton)) :]
    return float(shown[..., 1].min()) - below


def lowered(motion: Motion, metres: float) -> Motion:
    roots = motion.skeleton.parents < 0
    translations = motion.translations - np.outer(roots, [0, metres, 0])
    skeleton = replace(motion.skeleton, floor=None if motion.skeleton.floor is None else 0.0)
    return Motion(skeleton, motion.rotations, translations, motion.fps).with_labels(motion.labels)
