"""Blocking: going round those who are in the way of a shot, or saying who they are."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from motiondb.errors import held_warnings, warn
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.signals import runs
from motiondb.stage.action_line import OFF_LINE, Line
from motiondb.stage.bearings import Stand
from motiondb.stage.camera import Camera
from motiondb.stage.camera_sightlines import Obstruction, Sightlines
from motiondb.stage.camera_track import Move
from motiondb.stage.composition import HANDFUL, Composition
from motiondb.stage.framing import framed
from motiondb.stage.shots import PAIR_KINDS
from motiondb.stage.silhouettes import Silhouette

# A shot is spoilt by this much of a subject hidden, or of the picture filled, for this long.
_MOST_HIDDEN, _MOST_FILLED, _PASSING_SECONDS = 0.25, 0.15, 0.5
_WORST = 2.0  # times those limits; more is no worse, so a moment does not outweigh the rest
_GLANCE_RATE, _MOST_GLANCES, _CROWD_GLANCES = 4, 240, 16  # a second, and in one shot
_CROWD_NEAREST = 3 * HANDFUL
# Degrees: the step and the most that a shot turns, before it would be another kind of shot.
_TURNS = {"two-shot": (8, 56), "over-the-shoulder": (3, 9)}
_USUAL_TURNS = (8, 88)
_TURN_COST, _BACK_COST, _CROSSING_COST = 0.2, 1.0, 0.15  # a spoilt shot costs 1 or more


class Blocking:
    """Of one shot, until `end`. Its first `ease` seconds may sweep past anybody."""

    def __init__(
        self, view: Composition, end: float, ease: float, everyone: list[Silhouette]
    ) -> None:
        self._view, self._end, self._crowded = view, end, len(everyone) > HANDFUL
        count = max(int(np.searchsorted(view.times, end)), 4)
        step = max(1, min(round(view.rate / _GLANCE_RATE), (count - 1) // 3))
        self._samples = np.arange(0, count, step)
        # Angles are tried on a sketch of the shot, which has few samples.
        self._sketch = replace(view, times=view.times[self._samples], rate=view.rate / step)
        most = _CROWD_GLANCES if self._crowded else _MOST_GLANCES
        self._start = view.shot.start + ease
        first = min(math.ceil(ease * self._sketch.rate), len(self._samples) - 1)
        stride = math.ceil((len(self._samples) - first) / most)
        self._glances = np.arange(first, len(self._samples), stride)
        self._times = self._sketch.times[self._glances]
        cast = set(view.cast)
        self._others = [one for one in everyone if one not in cast and one.shown(self._times).any()]
        if len(self._others) > _CROWD_NEAREST:
            mark = self._sketch.mark[self._glances]
            self._others.sort(key=lambda one: rot.length(one.middle(self._times) - mark).min())
            del self._others[_CROWD_NEAREST:]

    def avoided(self, stand: Stand, line: Line, side: int) -> Stand:
        """`stand`, turned as little as clears the view. It keeps to `side` of `line`, unless 0."""
        if self._view.shot.angle is not None or not self._others:
            return stand
        best, (least, overlap) = stand, self._costs(stand)
        for price, bearing in sorted(self._choices(stand, line, side), key=lambda one: one[0]):
            if price >= least:
                break
            turned = replace(stand, bearing=bearing)
            outer, inner = self._costs(turned)
            if (cost := price + outer + max(inner - overlap, 0)) < least:
                best, least = turned, cost
        return best

    def report(self, move: Move) -> None:
        """One warning at most. In a crowd there is none, since people in front belong to it."""
        if self._crowded or not self._others or self._start >= self._end:
            return
        view, seen = self._view, self._seen(move, self._samples[self._glances])
        if not (spells := self._spells(self._harm(seen))):
            return
        during = [one for spell in spells for one in seen[spell]]
        hidden = np.mean([one.hidden for one in during], axis=0)[:, len(view.cast) :]
        filled = np.mean([one.filled for one in during], axis=0)[len(view.cast) :]
        blame = hidden.max(axis=0) / _MOST_HIDDEN + filled / _MOST_FILLED
        names = [f"'{self._others[at].name}'" for at in np.flatnonzero(blame >= blame.max() / 3)]
        edges = [self._start, *self._times[1:], self._end]
        when = f"from {edges[spells[0].start]:.1f} to {edges[spells[0].stop]:.1f} s"
        when += " and again later" if spells[1:] else ""
        if view.shot.angle is not None:
            remedy = "change the angle, or leave it out to have one chosen"
        else:
            when += ", and no angle nearby is clear"
            remedy = "give a pitch, or an angle with cross_line"
        warn(f"{view.label} has {' and '.join(names)} in the way {when}. Move them, {remedy}.")

    @cached_property
    def _sightlines(self) -> Sightlines:
        view = self._view
        return Sightlines(view.figures, [*view.cast, *self._others], self._times, view.aspect)

    def _choices(self, stand: Stand, line: Line, side: int) -> Iterator[tuple[float, Floats]]:
        """Other bearings, each with the price of leaving the best one for it."""
        view, kind = self._view, self._view.shot.kind
        step, most = _TURNS.get(kind, _USUAL_TURNS)
        turns = np.radians(np.arange(-most, most + 1, step))
        ends = [0] if kind == "orbit" or not line.joins else [0, self._samples[-1]]
        ways = line.ways(view.times[ends])

        def off_line(bearing: Floats) -> Floats:
            return np.imag(np.exp(1j * bearing[ends] - 1j * np.angle(ways))) * (ways != 0)

        def backs(bearing: Floats) -> float:
            return float(np.maximum(-np.real(view.facing * np.exp(-1j * bearing)), 0).mean())

        starts = [(0.0, stand.bearing)]
        if kind in PAIR_KINDS and not side:
            # With no side to keep to, the other shoulder or the other side will do.
            aside = np.angle((line.ways(view.times) * np.exp(-1j * stand.bearing)) ** 2)
            across = np.pi if kind == "two-shot" else np.median(aside)
            starts.append((_CROSSING_COST, stand.bearing + across))
        room = np.minimum(side * off_line(stand.bearing), math.sin(OFF_LINE))
        for price, start in starts:
            for turn in turns:
                if (turn or price) and (side * off_line(start + turn) >= room).all():
                    lost = max(backs(start + turn) - backs(stand.bearing), 0)
                    yield price + _TURN_COST * abs(turn) + _BACK_COST * lost, start + turn

    def _costs(self, stand: Stand) -> tuple[float, float]:
        """Of those outside the shot, and of those in it who hide each other."""
        view, some = self._sketch, self._samples
        distance = None if stand.distance is None else stand.distance[some]
        # Not craned over the others: a camera that would have to be is better off elsewhere.
        with held_warnings():
            move = framed(view, Stand(stand.bearing[some], stand.pitch[some], distance), view.cast)
        seen = self._seen(move, self._glances)
        harm = self._harm(seen)
        own = np.array([one.hidden[:, : len(view.cast)].sum(axis=1).max() for one in seen])
        # Squared, a sliver at the edge is worth a small turn and no more.
        outer, inner = (np.minimum(each, _WORST) ** 2 for each in (harm, own / _MOST_HIDDEN))
        return float(outer.mean()) + bool(self._spells(harm)), float(inner.mean())

    def _seen(self, move: Move, samples: Ints) -> list[Obstruction]:
        fovs = 2 * np.arctan(move.lens)
        cameras = (
            Camera.aimed(move.place[at], move.yaw[at], move.pitch[at], fovs[at], move.focus[at])
            for at in samples
        )
        return [self._sightlines.seen(*glance) for glance in enumerate(cameras)]

    def _harm(self, seen: list[Obstruction]) -> Floats:
        """(glances,): what those outside the shot do to it, where 1 is the limit."""
        others = slice(len(self._view.cast), None)
        hidden = np.array([one.hidden[:, others].sum(axis=1).max() for one in seen])
        filled = np.array([one.filled[others].sum() for one in seen])
        return np.maximum(hidden / _MOST_HIDDEN, filled / _MOST_FILLED)

    def _spells(self, harm: Floats) -> list[slice]:
        """The runs of glances in which the shot is spoilt, by more than somebody passing."""
        return [
            slice(first, stop)
            for first, stop in runs(harm >= 1)
            if self._times[stop - 1] - self._times[first] > _PASSING_SECONDS - 0.5 / _GLANCE_RATE
            or stop - first == len(harm)
        ]
