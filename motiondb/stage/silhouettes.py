"""Silhouette: what an operator sees of a subject, which is its build, marks and outline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.ground import Planar
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import lineage
from motiondb.stage.subjects import Subject

_CHUNK = 2**15  # frames times joints that are posed at once
_BARE = 0.05  # metres around each joint of a subject that has no surface
_LEAST_HEAD = 0.125  # of the stature
_EYES_AHEAD = 0.7  # of the way from the middle of the head to its front


@dataclass(frozen=True, eq=False)
class Build:
    """Metres on the standing body. `eyes` is a point in the frame of the joint `head`."""

    stature: float
    head_height: float
    head_width: float
    head: int
    eyes: Floats


class Silhouette:
    """Times are seconds of the film, (times,). Nothing is kept for each joint and frame."""

    def __init__(self, subject: Subject) -> None:
        self.name, self.motion, self._shown = subject.name, subject.motion, subject.shown
        boxes = np.asarray(subject.boxes, float)
        if not (solid := np.isfinite(boxes).all(axis=(1, 2))).any():
            boxes, solid = np.broadcast_to([[-_BARE], [_BARE]], boxes.shape), ~solid
        self._joints: list[int] = np.flatnonzero(solid).tolist()
        self._centres = boxes[solid].mean(axis=1)
        self._halves = np.maximum(np.ptp(boxes[solid], axis=1) / 2, 1e-3)

    @cached_property
    def build(self) -> Build:
        skeleton = self.motion.skeleton
        upright = skeleton.having("left_hip", "right_hip", "left_shoulder", "right_shoulder")
        poses = posture.t_pose(self.motion) if upright else self.motion.sampled(15)
        centres, edges = self._boxes(poses)
        halves = np.abs(edges).sum(axis=-1)
        low, high = centres - halves, centres + halves
        extent = high.max(axis=1) - low.min(axis=1)
        tallest = int(extent[:, 1].argmax())
        stature = max(extent[tallest, 1], extent[tallest].max() / 2)
        # With no head known, the part that is usually highest stands in for one.
        head = skeleton.roles.get("head", self._joints[centres[..., 1].mean(axis=0).argmax()])
        turns, places = poses[tallest : tallest + 1].transforms_of([head])
        if parts := self._parts_of(head):
            least, most = low[tallest, parts].min(axis=0), high[tallest, parts].max(axis=0)
        else:
            least, most = places[0, 0], places[0, 0]
        eyes, (width, height, depth) = (least + most) / 2, most - least
        eyes[2] += _EYES_AHEAD * depth / 2 if upright else 0
        height = max(height, _LEAST_HEAD * stature)
        own = rot.rotate(rot.inverse(turns[0, 0]), eyes - places[0, 0])
        return Build(float(stature), float(height), float(max(width, height / 2)), head, own)

    def eyes(self, times: Floats) -> Floats:
        """(times, 3)"""
        return self._between(self._eyes, times)

    def middle(self, times: Floats) -> Floats:
        """(times, 3): the pelvis or, where none is known, the mean of the body's parts."""
        return self._between(self._middle, times)

    def facing(self, times: Floats) -> Planar:
        """Unit ground vectors, square to the hips."""
        return np.exp(1j * ground.stance(self.motion)[1][self._frames(times)])

    def shown(self, times: Floats) -> Bools:
        if self._shown is None:
            return np.ones(len(times), bool)
        return self._shown[self._frames(times)]

    def boxes(self, times: Floats) -> tuple[Floats, Floats]:
        """Centres (times, parts, 3), and half edges as the columns of (times, parts, 3, 3)."""
        _, centres, edges = zip(*self._posed(times), strict=True)
        return np.concatenate(centres), np.concatenate(edges)

    def reach(self, times: Floats, ways: Floats, *, head_only: bool = False) -> Floats:
        """(times, ways): the greatest dot product of the surface with `ways`, (times, ways, 3)."""
        parts = (self._parts_of(self.build.head) if head_only else None) or slice(None)
        out = np.empty(ways.shape[:2])
        for rows, centres, edges in self._posed(times):
            along = ways[rows].swapaxes(1, 2)
            spread = np.abs(edges[:, parts].swapaxes(2, 3) @ along[:, None]).sum(axis=2)
            out[rows] = (centres[:, parts] @ along + spread).max(axis=1)
        return out

    def top_at(self, times: Floats, places: Floats, gap: float) -> Floats:
        """(times,): the body's top within `gap` metres of the plumb line of `places`, or -inf."""
        out = np.full(len(times), -np.inf)
        away = rot.length((places - self.middle(times))[:, ::2])
        near = np.flatnonzero((away < self._radius + 2 * gap) & self.shown(times))
        for rows, centres, edges in self._posed(times[near]):
            halves = np.abs(edges).sum(axis=-1)
            over = (np.abs(places[near[rows], None] - centres) < halves + gap)[..., ::2].all(axis=2)
            out[near[rows]] = np.where(over, (centres + halves)[..., 1], -np.inf).max(axis=1)
        return out

    @cached_property
    def _radius(self) -> float:
        """More than the body ever reaches from its middle, with its limbs stretched out."""
        frames = np.unique(np.linspace(0, len(self.motion) - 1, 8).astype(np.int64))
        centres, _ = self._boxes(self.motion.at(frames))
        ends = rot.length(centres - self._middle[frames, None]) + rot.length(self._halves)
        return 2.5 * float(ends.max())

    @cached_property
    def _eyes(self) -> Floats:
        turns, places = self.motion.transforms_of([self.build.head])
        return places[:, 0] + rot.rotate(turns[:, 0], self.build.eyes)

    @cached_property
    def _middle(self) -> Floats:
        motion = self.motion
        if pelvis := motion.skeleton.having("pelvis"):
            return motion.places_of(pelvis)[:, 0]
        parts = (self._boxes(motion[rows])[0] for rows in self._chunks(len(motion)))
        return np.concatenate([centres.mean(axis=1) for centres in parts])

    def _parts_of(self, joint: int) -> list[int]:
        parents = self.motion.skeleton.parents
        return [part for part, own in enumerate(self._joints) if joint in lineage(parents, own)]

    def _boxes(self, poses: Motion) -> tuple[Floats, Floats]:
        """Centres (frames, parts, 3), and half edges as the columns of (frames, parts, 3, 3)."""
        turns, places = poses.transforms_of(self._joints)
        edges = rot.to_matrix(turns) * self._halves[:, None]
        return places + rot.rotate(turns, self._centres), edges

    def _posed(self, times: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """`_boxes` of the nearest frames, moved to where the body is between frames."""
        for rows in self._chunks(len(times)):
            frames = self._frames(times[rows])
            centres, edges = self._boxes(self.motion.at(frames))
            yield rows, centres + (self.middle(times[rows]) - self._middle[frames])[:, None], edges

    def _chunks(self, count: int) -> Iterator[slice]:
        step = max(1, _CHUNK // len(self.motion.skeleton))
        return (slice(start, start + step) for start in range(0, count, step))

    def _frames(self, times: Floats) -> Ints:
        return np.rint(times * self.motion.fps).clip(0, len(self.motion) - 1).astype(np.int64)

    def _between(self, places: Floats, times: Floats) -> Floats:
        frames = (times * self.motion.fps).clip(0, len(places) - 1)
        before = frames.astype(np.int64)
        after = np.minimum(before + 1, len(places) - 1)
        return places[before] + (frames - before)[:, None] * (places[after] - places[before])
