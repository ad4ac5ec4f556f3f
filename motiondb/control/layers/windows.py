"""Captured windows, and following the ones nearest to a body region's trajectories.

A search is made a few times a second. In between, the windows that it found play on, and their
weights ease to its, so that their blend has no jitter.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motiondb.control.layers.body import KEY_REGIONS, REGIONS, TRUNK
from motiondb.control.trajectories import ARMS, CHEST, KEYS, LEGS, PELVIS, SAMPLES, TIMES
from motiondb.joins.live.cast import Records
from motiondb.joins.live.springs import sprung
from motiondb.kernels import Bools, Floats, Ints, dense, lean
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

FPS, STRIDE = 60.0, 3  # every third frame is in the first search, and its neighbours in the second
FOCUS_SECONDS = 0.3  # the spread of a window's weight about its middle
TERMS = 3  # of the polynomial in time that the first search compares
SHORTLIST, NEAREST, FOLLOWED = 24, 8, 32
CONTEXT = 0.1  # what the rest of the body counts for in the second search
BREADTH = 0.35  # a window with this share more cost than the best has 1/e of its weight
SEARCH_SECONDS, FADE_RATE = 0.1, 25.0
# For each coordinate: its weight in a search, in the second search, how far the followed windows
# are from it, and how far it is moved toward them.
TRUST, HEED, GAP, MOVE = range(SAMPLES, SAMPLES + 4)

_FOCUS = np.exp(-0.5 * (TIMES / FOCUS_SECONDS) ** 2)
FOCUS = dense(_FOCUS / _FOCUS.sum())
_ROOTS = np.sqrt(FOCUS)[:, None]
POLYNOMIALS = dense((np.linalg.qr(_ROOTS * np.vander(TIMES, TERMS, True))[0] * _ROOTS).T)
LAGS = dense(np.rint(TIMES * FPS), np.int64)

CURSOR = np.dtype([(name, "f8") for name in ("frame", "weight", "rate", "goal", "cost")])


class Windows(NamedTuple):
    poses: Floats  # (frames, 4 * joints + 4): each on one hemisphere, then the top joint's place
    keys: Floats  # (frames, KEYS * 3), each from its `origin_of`
    ends: Ints  # (frames, 2): the first and last of its clip
    outlines: Floats  # (KEYS * 3 * TERMS, frames / STRIDE)
    spread: Floats  # (KEYS * 3, KEYS * 3 + 1): the keys' principal axes, and each one's share


class Following(NamedTuple):
    """All that changes."""

    cursors: Records  # (REGIONS + 1, FOLLOWED); the last row is room for a search
    waits: Floats  # (REGIONS,): seconds until the next search, or NaN if it follows nothing
    content: Bools  # (REGIONS,): whether what it follows is so near that no search is needed
    asked: Floats  # (SAMPLES + 4, KEYS * 3): the trajectories, and then the rows named above
    costs: Floats  # room for the first search

    @classmethod
    def room_for(cls, windows: Windows) -> Following:
        return cls(
            np.zeros((REGIONS + 1, FOLLOWED), CURSOR),
            np.full(REGIONS, np.nan),
            np.zeros(REGIONS, bool),
            np.zeros((SAMPLES + 4, 3 * KEYS)),
            np.zeros(windows.outlines.shape[1], np.float32),
        )


def windows_of(clips: Sequence[Motion], keys: Ints) -> Windows:
    """`clips` are at FPS, as their ground roots see them."""
    top, poses, places, ends = ground.body_joint(clips[0].skeleton), [], [], [np.zeros((0, 2), int)]
    for clip in clips:
        turn, place = ground.world_transform(clip, top)
        own = np.hstack([clip.rotations, np.pad(place, [(0, 0), (0, 1)])[:, None]])
        own[:, top], first = turn, sum(map(len, ends))
        poses.append(own.astype(np.float32))
        places.append(clip.places_of(keys.tolist()))
        ends.append(np.tile([first, first + len(clip) - 1], (len(clip), 1)))
    pose, place, end = np.vstack(poses), np.vstack(places), np.vstack(ends)
    pose[:, :-1] = rot.on_one_hemisphere(pose[:, :-1])
    own = (place - place.mean(axis=0)).reshape(len(place), -1)
    sizes, axes = np.linalg.eigh(own.T @ own + 1e-9 * np.eye(3 * KEYS))
    spread = dense(np.column_stack([axes.T, sizes / sizes.mean()]))
    place[:, CHEST + 1 : LEGS] -= place[:, CHEST, None]
    place[:, CHEST] -= place[:, PELVIS]
    place, rows = place.reshape(len(place), -1), np.arange(0, len(place), STRIDE)
    frames = np.clip(rows[:, None] + LAGS, end[rows, :1], end[rows, 1:])
    outlines = np.einsum("ts,fsk->ktf", POLYNOMIALS, place[frames]).reshape(-1, len(rows))
    single = np.float32
    return Windows(
        dense(pose.reshape(len(pose), -1), single),
        dense(place, single),
        dense(end, np.int64),
        dense(outlines, single),
        spread,
    )


@lean
def origin_of(key: int) -> int:
    """The key that this one is measured from in a window, or -1 for the root."""
    return min(key - 1, CHEST) if key < LEGS else -1


@lean
def follow_nearest(windows: Windows, following: Following, region: int, seconds: float) -> None:
    """`following.asked` holds the trajectories, and how far each key is to be trusted."""
    cursors, fresh = following.cursors[region], math.isnan(following.waits[region])
    for number in range(FOLLOWED):
        own = cursors[number]
        if fresh:
            own.frame = own.weight = own.rate = own.goal = 0.0
        own.frame = min(own.frame + seconds * FPS, windows.ends[int(own.frame), 1])
    following.waits[region] -= seconds
    if fresh or (following.waits[region] <= 1e-9 and not following.content[region]):
        _search(windows, following, region)
        # The regions take turns.
        following.waits[region] = SEARCH_SECONDS * ((region + 1) / REGIONS if fresh else 1.0)
    for number in range(FOLLOWED):
        own = cursors[number]
        if own.weight or own.goal:
            error, own.rate = sprung(own.weight - own.goal, own.rate, FADE_RATE, seconds)
            own.weight = own.goal + error * (not fresh)
            if own.weight < 1e-4 and not own.goal:
                own.weight = own.rate = 0.0


@lean
def _counts(region: int, key: int) -> bool:
    """Elbows tell how the trunk is twisted."""
    return KEY_REGIONS[key] == region or (region == TRUNK and (key == ARMS or key == ARMS + 2))


@lean
def _cost(windows: Windows, following: Following, frame: int) -> float:
    total, weights = 0.0, following.asked[HEED]
    for sample in range(SAMPLES):
        if FOCUS[sample] > 0.01:
            at = min(max(frame + LAGS[sample], windows.ends[frame, 0]), windows.ends[frame, 1])
            own, asked, part = windows.keys[at], following.asked[sample], 0.0
            for column in range(3 * KEYS):
                part += weights[column] * (own[column] - asked[column]) ** 2
            total += FOCUS[sample] * part
    return total


@lean
def _offer(found: Records, count: int, frame: float, cost: float, apart: float) -> None:
    """Keep the best `count` in order, no two of which are nearer than `apart` frames."""
    last = count - 1
    for number in range(count):
        if abs(found[number].frame - frame) < apart:
            last = number
            break
    if cost < found[last].cost:
        while last and found[last - 1].cost > cost:
            found[last].frame, found[last].cost = found[last - 1].frame, found[last - 1].cost
            last -= 1
        found[last].frame, found[last].cost = frame, cost


@lean
def _shortlist(windows: Windows, following: Following, region: int, found: Records) -> None:
    asked, costs = following.asked, following.costs
    for row in range(len(costs)):
        costs[row] = 0.0
    for column in range(3 * KEYS):
        trust, own = asked[TRUST, column], _counts(region, column // 3)
        asked[HEED, column] = trust * (1.0 if own else CONTEXT)
        for term in range(TERMS if own and trust > 0.01 else 0):
            value = 0.0
            for sample in range(SAMPLES):
                value += POLYNOMIALS[term, sample] * asked[sample, column]
            line, wanted, weight = (
                windows.outlines[TERMS * column + term],
                np.float32(value),
                np.float32(trust),
            )
            for row in range(len(costs)):
                miss = line[row] - wanted
                costs[row] += weight * miss * miss
    for row in range(len(costs)):
        if costs[row] < found[SHORTLIST - 1].cost:
            _offer(found, SHORTLIST, 1.0 * row * STRIDE, 1.0 * costs[row], 1.5 * STRIDE)


@lean
def _search(windows: Windows, following: Following, region: int) -> None:
    cursors, found = following.cursors[region], following.cursors[REGIONS, :SHORTLIST]
    best = following.cursors[REGIONS, SHORTLIST:]
    for number in range(FOLLOWED):
        following.cursors[REGIONS, number].frame = -1e9
        following.cursors[REGIONS, number].cost = math.inf
    _shortlist(windows, following, region, found)
    for number in range(FOLLOWED):
        if cursors[number].goal:
            frame = cursors[number].frame
            _offer(best, NEAREST, frame, _cost(windows, following, int(frame + 0.5)), 1.0 * STRIDE)
        cursors[number].goal = 0.0
    for number in range(SHORTLIST):
        if found[number].frame >= 0:
            frame = int(found[number].frame)
            cost = _cost(windows, following, frame)
            _offer(best, NEAREST, 1.0 * frame, cost, 1.0 * STRIDE)
            if cost < 2 * best[0].cost:
                for near in range(max(frame - 1, 0), min(frame + 2, len(windows.ends)), 2):
                    _offer(best, NEAREST, 1.0 * near, _cost(windows, following, near), 1.0 * STRIDE)
    total = 0.0
    for number in range(NEAREST):
        more = (best[number].cost - best[0].cost) / (BREADTH * best[0].cost + 1e-5)
        best[number].goal = math.exp(-more)
        total += best[number].goal
    for number in range(NEAREST):
        if best[number].goal > 0.01:
            slot = _slot_for(cursors, best[number].frame)
            cursors[slot].goal += best[number].goal / total


@lean
def _slot_for(cursors: Records, frame: float) -> int:
    """The cursor that is there already, or else the one that is missed least."""
    slot, least = 0, math.inf
    for number in range(FOLLOWED):
        own = cursors[number]
        if own.weight and abs(own.frame - frame) < 0.75:
            return number
        if own.weight + 2.0 * (own.goal > 0) < least:
            slot, least = number, own.weight + 2.0 * (own.goal > 0)
    cursors[slot].frame, cursors[slot].weight, cursors[slot].rate = frame, 0.0, 0.0
    return slot
