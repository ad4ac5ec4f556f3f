"""Ways over the floor, as planar points: around obstacles, and curving into given directions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import floor_places, ground
from motiondb.motion.space import Space
from motiondb.plan.hits import Obstacle

AROUND = 12  # points about each corner that a way may pass through
SPACING = 0.02


class Floor:
    """The obstacles in the inside convention. A way keeps `clearance` from them where it can."""

    def __init__(self, obstacles: Sequence[Obstacle], space: Space, clearance: float) -> None:
        self.obstacles, self.clearance = obstacles, clearance
        self._corners = [floor_places.inside(space, one.points) for one in obstacles]

    def gaps(self, places: ground.Planar) -> Floats:
        """(obstacles, places): metres outside each, or less than 0 inside."""
        gaps = np.empty((len(self.obstacles), len(places)))
        for row, (obstacle, corners) in enumerate(zip(self.obstacles, self._corners, strict=True)):
            ends, own = np.roll(corners, -1), places[:, None]
            winding = np.angle((ends - own) * (corners - own).conj()).sum(axis=1)
            sign = np.where(np.abs(winding) > np.pi, -1, 1)
            gaps[row] = sign * _to_segments(own, corners, ends).min(axis=1) - obstacle.radius
        return gaps

    def is_clear(self, line: ground.Planar) -> bool:
        """Whether it keeps most of its clearance, or as much as its ends have."""
        gaps = self.gaps(line[:: max(1, len(line) // 2000)])
        needed = np.minimum(0.6 * self.clearance, 0.9 * self.gaps(line[[0, -1]]).min(axis=1))
        return bool((gaps >= needed[:, None]).all())

    def way(self, start: complex, goal: complex) -> ground.Planar | None:
        """The corners of the shortest way, or None if there is none."""
        from scipy.sparse.csgraph import dijkstra

        ends = np.array([start, goal])
        if not self.obstacles or self._sees(ends[:1], ends[1:], self._needed(ends))[0]:
            return ends
        nodes, needed = np.concatenate([ends, self._nodes]), self._needed(ends)
        lengths = np.zeros((len(nodes), len(nodes)))
        lengths[2:, 2:] = self._lengths
        for end in (0, 1):
            seen = self._sees(np.full(len(nodes) - 2, nodes[end]), nodes[2:], needed)
            lengths[end, 2:] = seen * (np.abs(nodes[2:] - nodes[end]) + 1e-9)
        _, before = dijkstra(lengths, directed=False, indices=0, return_predecessors=True)
        if before[1] < 0:
            return None
        route = [1]
        while route[-1]:
            route.append(int(before[route[-1]]))
        return nodes[route[::-1]]

    def _needed(self, ends: ground.Planar) -> Floats:
        return np.minimum(self.clearance, 0.95 * self.gaps(ends).min(axis=1)) - 1e-6

    @cached_property
    def _nodes(self) -> ground.Planar:
        ring = np.exp(2j * np.pi * np.arange(AROUND) / AROUND) / np.cos(np.pi / AROUND)
        pairs = zip(self.obstacles, self._corners, strict=True)
        nodes = np.concatenate(
            [(c[:, None] + (o.radius + self.clearance) * ring).ravel() for o, c in pairs]
        )
        return nodes[self.gaps(nodes).min(axis=0) >= self.clearance]

    @cached_property
    def _lengths(self) -> Floats:
        nodes, needed = self._nodes, np.full(len(self.obstacles), self.clearance - 1e-6)
        first, second = np.triu_indices(len(nodes), 1)
        lengths = np.zeros((len(nodes), len(nodes)))
        seen = self._sees(nodes[first], nodes[second], needed)
        lengths[first, second] = seen * (np.abs(nodes[first] - nodes[second]) + 1e-9)
        return lengths

    def _sees(self, starts: ground.Planar, ends: ground.Planar, needed: Floats) -> Floats:
        """1 for each line that keeps the `needed` gap from each obstacle. Its ends are outside."""
        left = np.arange(len(starts))
        for obstacle, corners, gap in zip(self.obstacles, self._corners, needed, strict=True):
            for one, other in zip(corners, np.roll(corners, -1), strict=True):
                a, b = starts[left], ends[left]
                crosses = (_side(a, b, one) * _side(a, b, other) < 0) & (
                    _side(one, other, a) * _side(one, other, b) < 0
                )
                left = left[~crosses & (_to_segments(one, a, b) >= obstacle.radius + gap)]
        return np.isin(np.arange(len(starts)), left) * 1.0


def length_of(corners: ground.Planar) -> float:
    return float(np.abs(np.diff(corners)).sum())


def lengths_along(corners: ground.Planar) -> Floats:
    """The metres from the first to each."""
    return np.cumsum(np.abs(np.diff(corners, prepend=corners[0])))


def evenly(corners: ground.Planar) -> ground.Planar:
    """Points about SPACING apart along straight lines between these."""
    marks = lengths_along(corners)
    return np.interp(np.linspace(0, marks[-1], round(marks[-1] / SPACING) + 2), marks, corners)


def curving(
    corners: ground.Planar, leaving: float | None, arriving: float | None, radius: float
) -> ground.Planar:
    """The way, setting off and arriving in these directions by turns of this radius."""
    head, tail = corners[:1], corners[-1:]
    for _ in range(4):  # each turn aims at where the other one ends
        between = [head[-1], *corners[1:-1], tail[0]]
        if leaving is not None:
            head = _turn(corners[0], leaving, between[1], radius)
        if arriving is not None:
            before = [head[-1], *corners[1:-1]][-1]
            tail = _turn(corners[-1], arriving + np.pi, before, radius)[::-1]
    return np.concatenate([head, corners[1:-1], tail])


def _turn(start: complex, heading: float, goal: complex, radius: float) -> ground.Planar:
    """The shorter of the two arcs that end pointing at `goal`."""
    arcs = []
    for side in (1, -1):
        centre = start + side * 1j * radius * np.exp(1j * heading)
        if (away := abs(goal - centre)) > radius:
            leave = np.angle(goal - centre) + side * np.arcsin(radius / away)
            angle = (side * (leave - heading) + 0.05) % (2 * np.pi) - 0.05
            angles = side * np.linspace(0, max(angle, 0), round(abs(angle) * 8) + 2)
            length = radius * angle + np.sqrt(away**2 - radius**2)
            arcs.append((length, centre + (start - centre) * np.exp(1j * angles)))
    return min(arcs, key=lambda arc: arc[0])[1] if arcs else np.array([start])


def _side(start: ground.Planar, end: ground.Planar, point: ground.Planar) -> Floats:
    return ((point - start) * np.conj(end - start)).imag


def nearest_on(points: ground.Planar, starts: ground.Planar, ends: ground.Planar) -> ground.Planar:
    """The places on these segments that are nearest to the points."""
    along = ends - starts
    share = ((points - starts) * np.conj(along)).real / (np.abs(along) ** 2 + 1e-18)
    return starts + np.clip(share, 0, 1) * along


def _to_segments(points: ground.Planar, starts: ground.Planar, ends: ground.Planar) -> Floats:
    return np.abs(points - nearest_on(points, starts, ends))
