"""What is drawn over a picture to explain its motion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground, labelling, posture, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import feet
from motiondb.motion.skeleton import SIDES
from motiondb.stage.figures import NO_STROKES, Marks, strokes
from motiondb.stage.mannequin.fitting import leaves
from motiondb.stage.staging import Cast

OVERLAYS = ("path", "footprints", "trajectories", "seams", "frame", "clip", "grid")
MOST_MARKED = 8  # actors, since more would be a tangle
# sRGB
PATH, SEAM, HEAD = (1.0, 0.86, 0.3), (1.0, 0.3, 0.5), (0.95, 0.95, 0.95)
SIDE_COLOURS = np.array([(0.25, 0.62, 1.0), (1.0, 0.55, 0.18)])
TRAIL_SECONDS = (0.9, 0.3)  # of a trajectory, behind and ahead
NEAR_METRES = 40.0  # marks that are farther from their actor are left out
PATH_SPACING = 0.1


def overlays_named(names: str | Sequence[str]) -> frozenset[str]:
    if not isinstance(names, Iterable):
        raise MotiondbError(f"overlays is {names!r:.40}. Give names like 'path,footprints'.")
    words = names.replace(",", " ").split() if isinstance(names, str) else list(map(str, names))
    asked = {word.lower() for word in words}
    for word in sorted(asked - {*OVERLAYS, "all"}):
        raise MotiondbError(f"no overlay '{word}'. {suggestion(word, [*OVERLAYS, 'all'])}")
    return frozenset(asked | set(OVERLAYS[:-1]) if "all" in asked else asked)


class Overlays:
    def __init__(self, cast: Sequence[Cast], names: frozenset[str]) -> None:
        self._each = [_Overlay(one, names) for one in cast[:MOST_MARKED]]
        self._names, self._cast = names, cast

    def marks(self, time: float) -> Marks | None:
        floor = [rows for one in self._each for rows in one.on_floor(time)]
        air = [rows for one in self._each for rows in one.in_air(time)]
        if not floor and not air:
            return None
        return Marks(np.vstack([NO_STROKES, *floor]), np.vstack([NO_STROKES, *air]))

    def lines(self, time: float) -> list[str]:
        first, lines = self._cast[0], []
        if "frame" in self._names:
            lines.append(f"frame {first.frame_at(time)}   {time:.2f} s")
        for one in self._each if "clip" in self._names else ():
            lines.append(f"{one.cast.name}: " * (len(self._cast) > 1) + one.source(time))
        return lines


class _Overlay:
    """One actor's."""

    def __init__(self, cast: Cast, names: frozenset[str]) -> None:
        self.cast, self._names, self._part = cast, names, cast.part
        self._labels = cast.part.source.labels

    def on_floor(self, time: float) -> Iterator[Floats]:
        frame = self.cast.frame_at(time)
        here = self._ground[frame]
        for rows in (
            self._path if "path" in self._names else None,
            self._prints[0][self._prints[1] <= frame] if "footprints" in self._names else None,
            self._seams if "seams" in self._names else None,
        ):
            if rows is not None:
                yield rows[rot.length(rows[:, :3] - here) < NEAR_METRES * self._part.size]

    def in_air(self, time: float) -> Iterator[Floats]:
        if "trajectories" not in self._names:
            return
        motion, now = self._part.motion, self.cast.frame_at(time)
        behind, ahead = (max(round(seconds * motion.fps), 1) for seconds in TRAIL_SECONDS)
        frames = np.arange(max(now - behind, 0), min(now + ahead + 1, len(motion)))
        fades = np.interp(frames[1:], [now - behind, now, now + 1, now + ahead], [0, 1, 0.45, 0])
        for joint, colour in self._trailing:
            points = self.cast.placed(motion.world_positions[frames, joint])
            inks = np.column_stack([np.tile(colour, (len(fades), 1)), fades])
            yield strokes(points[:-1], points[1:], 1.3, inks)

    def source(self, time: float) -> str:
        if (labels := self._labels) is None:
            return "no source clip"
        frame = self.cast.frame_at(time)
        name = PurePosixPath(labels.clips[labels.source_clip[frame]]).name
        notes = " mirrored" * bool(labels.mirrored[frame])
        notes += " (seam)" * bool(labels.seam[frame] and "seams" in self._names)
        return f"{name} @{labels.source_frame[frame]:.0f}{notes}"

    @cached_property
    def _ground(self) -> Floats:
        return self.cast.placed(ground.on_floor(self._part.track))

    @cached_property
    def _trailing(self) -> list[tuple[int, Sequence[float]]]:
        skeleton = self._part.motion.skeleton
        roles = {"head": HEAD}
        for side, colour in zip(SIDES, SIDE_COLOURS.tolist(), strict=True):
            roles |= {f"{side}_wrist": tuple(colour), f"{side}_ankle": tuple(colour)}
        own = [(skeleton.roles[role], roles[role]) for role in roles if role in skeleton.roles]
        return [*own] or [(leaf, HEAD) for leaf in leaves(skeleton)[:8]]

    @cached_property
    def _path(self) -> Floats:
        """The one that its plan was asked for, or else the one that it takes."""
        plan, size = self._part.plan, self._part.size
        if plan is not None and plan.path is not None:
            corners = np.array(plan.path.points) @ self._part.source.skeleton.space.ground_matrix
            points = self.cast.placed(ground.on_floor(corners))
        else:
            points = self._ground
        along = np.cumsum(rot.length(np.diff(points, axis=0, prepend=points[:1])))
        marks = np.linspace(0, along[-1], round(min(along[-1] / (PATH_SPACING * size), 1e5)) + 2)
        if len(points) < len(marks):
            marks = np.union1d(marks, along)
        points = np.column_stack([np.interp(marks, along, axis) for axis in points.T])
        return strokes(points[:-1], points[1:], 0.014 * size, (*PATH, 1))

    @cached_property
    def _prints(self) -> tuple[Floats, Ints]:
        """Each footstep's stroke, and the frame at which it lands."""
        source, size, rows, downs = self._part.source, self._part.size, [NO_STROKES], []
        if not (ends := [foot.ends[0] for foot in feet(source.skeleton)]):
            return NO_STROKES, np.zeros(0, int)
        rest = posture.t_pose(source).world_rotations[0]
        for step in labelling.footsteps(source, labelling.labelled(source)):
            flat = step.down + int(
                source.world_positions[step.down : step.up, step.foot, 1].argmin()
            )
            turn = source.world_rotations[flat, step.foot]
            heading = rot.yaw(ground.yaws(rest[step.foot], turn[None])[0])
            sole = rot.rotate(heading, size * np.array([[0, 0, -0.025], [0, 0, 0.135]]))
            heel, toe = self.cast.placed(sole + source.world_positions[flat, step.foot] * [1, 0, 1])
            ink = *SIDE_COLOURS[ends.index(step.foot) % 2], 0.6
            rows.append(strokes(heel, toe, (0.032 * size, 0.046 * size), ink))
            downs.append(step.down)
        return np.vstack(rows), np.array(downs, int)

    @cached_property
    def _seams(self) -> Floats:
        """A bar across the way at each cut."""
        if (labels := self._labels) is None:
            return NO_STROKES
        steps = np.diff(labels.source_frame)
        usual = float(np.median(np.abs(steps))) if len(steps) else 0.0
        leaps = (np.diff(labels.source_clip) != 0) | (steps < 0) | (steps > 3 * usual)
        cuts = leaps | (labels.mirrored[1:] != labels.mirrored[:-1])
        frames = np.flatnonzero(cuts).tolist()
        frames += [(a + b) // 2 for a, b in signals.runs(labels.seam[1:]) if not cuts[a:b].any()]
        turns = rot.multiply(self.cast.turn, rot.yaw(self._part.track[frames, 2]))
        across = rot.rotate(turns, [0.3 * self._part.size, 0, 0])
        middles = self._ground[frames]
        return strokes(middles - across, middles + across, 0.016 * self._part.size, (*SEAM, 1))
