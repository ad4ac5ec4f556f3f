"""The trajectories of a live source: its past as it was, and its future if nothing changes."""

from __future__ import annotations

import math

import numpy as np

from motiondb.control.blend.choosing import SPEED, TURN
from motiondb.control.blend.gaits import Gaits
from motiondb.control.blend.mixing import EASED, Mix, sample_roughly
from motiondb.control.layers.body import ROOT, Feed
from motiondb.control.trajectories import KEYS, NOW
from motiondb.joins.live.cast import Cast, Posed
from motiondb.joins.live.springs import toward
from motiondb.kernels import Floats, lean_kernel

PAST, PAST_SECONDS = 40, 1 / 32  # rows, which are at least this far apart
REMEMBERED_SECONDS = 1.5  # from when on the past needs no guess
WHEN = KEYS + 1  # the row of each that tells its time; that of the last row tells the latest


def new_past() -> Floats:
    return np.full((PAST + 1, KEYS + 2, 3), -np.inf)


@lean_kernel
def foresee_blend(
    gaits: Gaits, mix: Mix, now: float, times: Floats, feed: Feed, rows: Floats
) -> None:
    """`rows` are the feed's keys, with a row for each sample."""
    stride, wanted = mix.strides[0], mix.parameters[EASED]
    for sample in range(NOW if now > REMEMBERED_SECONDS else 0, len(times)):
        phase = stride.phase + times[sample] * stride.tempo / stride.seconds
        sample_roughly(gaits, mix, phase % 1, rows[sample])
    foresee_travel(wanted[SPEED] * toward(stride.way), wanted[TURN], times, feed)
    feed.facts[0].phase = stride.phase


@lean_kernel
def foresee_travel(velocity: complex, turn_rate: float, times: Floats, feed: Feed) -> None:
    """The root's trajectory, if it keeps its velocity as it sees it and its turn rate."""
    for sample in range(len(times)):
        half, root = turn_rate * times[sample] / 2, feed.keys[sample, ROOT]
        place = velocity * times[sample] * toward(half) * (math.sin(half) / half if half else 1.0)
        root[0], root[1], root[2] = place.imag, place.real, 2 * half


@lean_kernel
def take_in(
    cast: Cast, posed: Posed, floor: float, now: float, times: Floats, past: Floats, feed: Feed
) -> None:
    """The live player's pose and travel, and in place of a guess at the past, what there was."""
    root, facts = cast.roots[0], feed.facts[0]
    for joint in range(len(feed.local)):
        for part in range(4):
            feed.local[joint, part] = posed.rotations[0, joint, part]
        for axis in range(3):
            feed.local[joint, 4 + axis] = posed.translations[0, joint, axis]
    facts.move = (root.place - facts.place) * toward(-facts.heading) * facts.posed
    facts.turn = (root.heading - facts.heading) * facts.posed
    facts.place, facts.heading, facts.floor = root.place, root.heading, floor + root.lift
    facts.posed = facts.rooted = True
    for leg in range(min(cast.feet.shape[1], 2)):
        facts.contacts[leg] = cast.feet[0, leg].hold

    latest = int(max(past[PAST, WHEN, 0], 0.0))
    if now - past[latest, WHEN, 0] >= PAST_SECONDS:
        latest = (latest + 1) % PAST
        own, past[PAST, WHEN, 0] = past[latest], latest
        for key in range(KEYS):
            for axis in range(3):
                own[key, axis] = feed.keys[NOW, key, axis]
        own[ROOT, 0], own[ROOT, 1], own[ROOT, 2] = root.place.imag, root.place.real, root.heading
        own[WHEN, 0] = now
    for sample in range(NOW):
        then = min(now + times[sample], past[latest, WHEN, 0])
        for back in range(1, PAST):
            early, late = past[(latest - back) % PAST], past[(latest - back + 1) % PAST]
            if -math.inf < early[WHEN, 0] <= then:
                share, keys = (
                    (then - early[WHEN, 0]) / (late[WHEN, 0] - early[WHEN, 0]),
                    feed.keys[sample],
                )
                for key in range(KEYS + 1):
                    for axis in range(3):
                        keys[key, axis] = early[key, axis] + share * (
                            late[key, axis] - early[key, axis]
                        )
                place = (complex(keys[ROOT, 1], keys[ROOT, 0]) - root.place) * toward(-root.heading)
                keys[ROOT, 0], keys[ROOT, 1] = place.imag, place.real
                keys[ROOT, 2] -= root.heading
                break
