"""Decoding one leg of a directed query: the frames between two clips that play whole."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.beats import matching_costs, most_alike
from motiondb.decode.columns import EVERY, places_of
from motiondb.decode.conduct import steady
from motiondb.decode.constraint import Demands, Tracked, Wanted, straight_between
from motiondb.decode.courses import course_of, step_edges
from motiondb.decode.pieces import pieces_of
from motiondb.decode.problem import Decoded, Moment
from motiondb.decode.search import Manner, search
from motiondb.decode.stops import Stop
from motiondb.decode.wayfinding import evenly, lengths_along
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.plan.plan import Piece
from motiondb.plan.targets import Guide

REACH_METRES = 0.05  # of a joint from where it is asked to be, which costs 1
SPEED = 0.08  # m/s from an asked speed, likewise
EVEN_SPEED = 0.6  # m/s from an even change of speed, likewise
YIELDING_SECONDS = 1.5  # longer than a crouch or a landing


@dataclass(frozen=True, eq=False)
class Leg:
    """The frames `start` to `stop` of the result. `stops` may lie outside it."""

    db: Database
    demands: Demands
    tracked: Sequence[Tracked]
    stops: Sequence[Stop]
    track: Floats
    start: int
    stop: int

    def decode(self, manner: Manner) -> Decoded:
        db, segment, frames = self.db, self.db.graph.segment_frames, self.stop - self.start
        edges = step_edges(db, frames)
        moments = self._moments()
        tracked = [replace(one, wanted=self._later(one.wanted)) for one in self.tracked]
        tracked = [self._yielding(one, moments) if one.yields else one for one in tracked]
        own = self.track[self.start : self.stop + 1]
        if not np.isfinite(own).all():
            guide, course = None, course_of(db, None, np.zeros(len(edges)))
            if not any(one.is_pose for one in tracked):
                tracked += [steady(db), *self._carrying_on()]
        else:
            own = signals.extended(np.column_stack([own[:, :2], np.unwrap(own[:, 2])]), 0, segment)
            guide, along = _guide(own)
            due = [(one.frame - self.start) / segment for one in self._within if one.firm]
            first = next((one for one in self.stops if self.start in (one.frame, one.after)), None)
            anchored = bool(first and first.facing is not None)
            course = course_of(db, guide, along[edges], own[edges, 2], due, anchored=anchored)
        return search(db, frames, self.demands, tracked, course, guide, manner, moments)

    def pieces(self, decoded: Decoded, along: Floats | None) -> list[Piece]:
        """`along` is how far along the user's path each frame of the result is meant to be."""
        turn_rate = self.demands.turn_rate and self._later(self.demands.turn_rate)
        pieces = pieces_of(self.db, decoded, self.stop - self.start, turn_rate)
        if along is None:
            return [replace(piece, along=None) for piece in pieces]
        # Where the decoder ran ahead of its own course, it is as far ahead on the path.
        frames = self.start + np.append(0, decoded.jumps) * self.db.graph.segment_frames
        course = _guide(self.track[self.start : self.stop + 1])[1]
        for at, (piece, frame) in enumerate(zip(pieces, frames, strict=True)):
            ahead = 0 if piece.along is None else piece.along - course[frame - self.start]
            pieces[at] = replace(piece, along=round(float(along[frame] + ahead), 3))
        return pieces

    @property
    def _within(self) -> list[Stop]:
        return [one for one in self.stops if self.start <= one.frame <= self.stop]

    def _later(self, wanted: Wanted) -> Wanted:
        return lambda times: wanted(times + self.start / self.db.fps)

    def _yielding(self, tracked: Tracked, moments: Sequence[Moment]) -> Tracked:
        """Not asked for around a moment whose best frames it would keep out, as with a leap."""
        best = (most_alike(moment.costs) for moment in moments)
        busy = [
            m.frame / self.db.fps
            for m, own in zip(moments, best, strict=True)
            if np.median(tracked.values[own]) > 2 * tracked.scale
        ]

        def wanted(times: Floats) -> Floats:
            near = (np.abs(times[:, None] - busy) < YIELDING_SECONDS).any(axis=1)
            return np.where(near, np.nan, tracked.wanted(times))

        return replace(tracked, wanted=wanted)

    def _carrying_on(self) -> list[Tracked]:
        """With nowhere to go, the speed goes evenly from one clip's to the next key's."""
        fps = self.db.fps
        known = [
            (0.0, one.beat.fixed.speed(-1, fps))
            for one in self.stops
            if one.beat.fixed and one.after == self.start
        ]
        known += [
            ((one.frame - self.start) / fps, speed)
            for one in self._within
            if (speed := one.own_speed(fps)) is not None
        ]
        if not known:
            return []
        times, speeds = np.array(known).T
        wanted = straight_between(times, speeds)
        return [Tracked(self.db.speeds, wanted, EVEN_SPEED, is_rate=True, is_pose=False)]

    def _moments(self) -> list[Moment]:
        db, moments = self.db, []
        for stop in self.stops:
            beat, frame = stop.beat, stop.frame - self.start
            if beat.fixed and stop.after == self.start:
                moments.append(Moment(0, beat.fixed.costs(db, beat.frames)))
            elif beat.fixed and stop.frame == self.stop:
                moments.append(Moment(frame, beat.fixed.costs(db, 0)))
            elif stop in self._within and not beat.fixed:
                costs = [] if beat.costs is None else [beat.costs]
                costs += [] if beat.speed is None else [((db.speeds - beat.speed) / SPEED) ** 2]
                costs += [self._reaching(*beat.reach, self.track[stop.frame])] if beat.reach else []
                moments += [Moment(frame, np.sum(costs, axis=0))] if costs else []
        return moments

    def _reaching(self, joint: int, goal: Floats, root: Floats) -> Floats:
        own = rot.rotate(rot.yaw(-root[2]), goal - [root[0], self.db.floor, root[1]])
        own[1] = goal[1] - self.db.floor
        axes = zip(places_of(self.db, joint).columns(EVERY), own, strict=True)
        squares = np.sum([(places - at) ** 2 for places, at in axes if np.isfinite(at)], axis=0)
        return matching_costs(self.db, squares, REACH_METRES)


def _guide(track: Floats) -> tuple[Guide, Floats]:
    """The line that the track draws, and how far along it each frame is."""
    places = ground.planar(track)
    along = lengths_along(places)
    if along[-1] < 0.02:  # a body that stays still needs a line to stay at the start of
        places, along = places[0] + np.array([0, 0.02]) * np.exp(1j * track[0, 2]), 0 * along
    line = evenly(places)
    spacing = max(float(along[-1]), 0.02) / (len(line) - 1)
    directions = np.exp(1j * np.angle(np.gradient(line)))
    return Guide(line, directions, spacing, np.zeros(0), spacing * (len(line) - 1)), along
