"""The spline that displaces a motion, found by damped Gauss-Newton steps a stretch at a time."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

import numpy as np

from motiondb.joins.fit_aims import CurveAim, curve_rows
from motiondb.joins.fit_freedoms import Group
from motiondb.joins.fit_puppet import Puppet
from motiondb.joins.fit_spline import ORDER, Step, basis, values_at
from motiondb.joins.fit_stance import Stance
from motiondb.kernels import Bools, Floats
from motiondb.motion import contacts, signals
from motiondb.motion.motion import Motion

KNOT_SECONDS = 0.1
SAMPLE_RATE = 20  # poses a second at which the fit is judged
FADE_SECONDS = 0.25  # where nothing is asked; longer eases in and out more gently
REACH_SECONDS = 1.5  # further than this from all that is asked, nothing changes
APPROACH_SECONDS = 0.6  # the curves lose their pull over this long before a frame that is kept
KEY_WEIGHT = 8.0  # seconds of curve that a lone value counts as
STRETCH_KNOTS, LOOKAHEAD_KNOTS = 240, 20  # solved at once, which bounds the memory
MOST_STEPS, LONGEST_STEP, SETTLED_STEP = 16, 0.5, 0.01  # the last two in radians
DAMPING = 0.02
# Bending a straight limb or tipping an upright trunk lowers nothing at first, so start bent.
FIRST_BEND = 0.15  # radians
_BATCH_FRAMES = 2048


class Displacement:
    """For one group of curves. `resting` pairs each support with its contact weights."""

    def __init__(
        self,
        motion: Motion,
        group: Group,
        resting: list[tuple[contacts.Support, Floats]],
        track: Floats,
        floor: float,
        free: Bools,
    ) -> None:
        fps, self.floor = motion.fps, floor
        self.puppet = Puppet(motion, group.gives, track)
        self.stance = Stance(self.puppet, resting, floor)
        aims = [CurveAim(self.puppet, curve) for curve in group.curves]
        asked = np.any([aim.asked for aim in aims], axis=0) & free
        self.changed = free & signals.widened(asked, round(REACH_SECONDS * fps))

        self.spacing = max(KNOT_SECONDS, 1 / fps)
        self.along = np.arange(len(motion)) / (self.spacing * fps)
        first, shares = basis(self.along)
        self.pinned = np.zeros(first[-1] + ORDER, bool)
        self.pinned[first[~self.changed, None] + np.arange(ORDER)] = True

        starts = [start for aim in aims for start, _ in signals.runs(aim.asked)]
        grid = np.arange(0, len(motion), max(1, int(fps / SAMPLE_RATE + 1e-2)))
        self.samples = np.unique([*grid, *starts, len(motion) - 1])
        self.seconds = np.diff(self.samples, append=len(motion)) / fps
        approach = signals.lower_envelope(1.0 * free, round(APPROACH_SECONDS * fps / 2)) ** 4
        self.weights = {aim: self._weights(aim.asked) * approach[self.samples] for aim in aims}

        led = signals.smooth(1.0 * asked, KNOT_SECONDS * fps / 2, level_ends=True) * approach
        self.led = np.interp(np.arange(len(self.pinned)) - 1, self.along, led)
        # The seconds that each knot shapes, which are fewer at the ends.
        owners = (first[:, None] + np.arange(ORDER)).ravel()
        self.covered = np.bincount(owners, shares.ravel())[:, None] / fps

    def _weights(self, asked: Bools) -> Floats:
        """For each sample. A short stretch counts for more, the further it is from any other."""
        fps, weights = self.puppet.motion.fps, np.zeros(len(self.samples))
        runs = signals.runs(asked)
        for index, (start, stop) in enumerate(runs):
            before = (start - runs[index - 1][1]) / fps if index else 1.0
            after = (runs[index + 1][0] - stop) / fps if index + 1 < len(runs) else 1.0
            own = slice(*np.searchsorted(self.samples, [start, stop]))
            seconds = (stop - start) / fps
            brief = 1 / (1 + (seconds / KNOT_SECONDS) ** 4)
            extra = KEY_WEIGHT * brief * min((before + after) / 2, 1.0) ** 2
            weights[own] = (seconds + extra) / self.seconds[own].sum()
        return weights

    def solved(self, smooth_seconds: float, guess: Floats | None = None) -> Floats:
        """The knots (knots, values). They follow what is slower than `smooth_seconds`."""
        knots = np.zeros((len(self.pinned), len(self.puppet.costs)))
        for joint in self.puppet.hinges:
            knots[~self.pinned, self.puppet.columns[joint]] = FIRST_BEND
        if self.stance.masses.any():
            knots[~self.pinned, self.puppet.columns[self.puppet.body].start] = FIRST_BEND
        if guess is not None and guess.shape == knots.shape:
            knots[:] = guess
        # Stiffness changes on a scale of logarithms, or the stiffer would swamp the blend.
        fading = np.maximum(self.puppet.costs * FADE_SECONDS**4, smooth_seconds**4)
        stiffness = fading * (smooth_seconds**4 / fading) ** self.led[:, None]
        for start, stop in signals.runs(~self.pinned):
            while start < stop:
                end = min(start + STRETCH_KNOTS, stop)
                self._solve(knots, stiffness, start, end)
                start = stop if end == stop else end - LOOKAHEAD_KNOTS
        return knots

    def applied(self, knots: Floats) -> Motion:
        motion = self.puppet.motion
        rotations, translations = motion.rotations.copy(), motion.translations.copy()
        changed = np.flatnonzero(self.changed)
        for start in range(0, len(changed), _BATCH_FRAMES):
            frames = changed[start : start + _BATCH_FRAMES]
            pose = self.stance.settled(frames, values_at(knots, self.along[frames]))
            rotations[frames], translations[frames] = pose.rotations, pose.translations
        return replace(motion, rotations=rotations, translations=translations)

    def _solve(self, all_knots: Floats, stiffness: Floats, start: int, stop: int) -> None:
        """Find the knots from `start` to `stop`, in place. Those before them are final."""
        low, high = max(start - ORDER + 1, 0), min(stop + ORDER - 1, len(all_knots))
        knots, pinned = all_knots[low:high], self.pinned[low:high].copy()
        pinned[: start - low] = True
        own = slice(*np.searchsorted(self.along[self.samples], [low, high - ORDER + 1]))
        frames = self.samples[own]
        weights = {aim: weight[own] for aim, weight in self.weights.items()}
        along, costs = self.along[frames] - low, np.broadcast_to(self.puppet.costs, knots.shape)
        damping: Floats = np.full(knots.shape, DAMPING)
        last: Floats = np.zeros(knots.shape)
        for _ in range(MOST_STEPS if len(frames) else 0):
            pose, step = self.puppet.pose(frames, values_at(knots, along)), Step(knots)
            aims = curve_rows(pose, weights, self.floor)
            rows = chain(aims, self.stance.rows(pose), self.puppet.limits(pose))
            step.add(along, self.seconds[own], rows)
            step.keep_small((1,), costs * self.covered[low:high])
            step.keep_small((-1, 1), costs * FADE_SECONDS**2 / self.spacing)
            step.keep_small((1, -2, 1), stiffness[low:high] / self.spacing**3)
            change = step.solve(damping * self.spacing, pinned)
            longest = np.abs(change).max(axis=1, keepdims=True)
            change *= LONGEST_STEP / np.maximum(longest, LONGEST_STEP)
            knots += change
            if longest.max() < SETTLED_STEP:
                break
            # Only what overshoots is damped more, so one hard moment does not slow all the rest.
            damping = np.where(change * last < -(SETTLED_STEP**2), damping * 6, damping / 1.5)
            damping, last = np.maximum(damping, DAMPING / 4), change
