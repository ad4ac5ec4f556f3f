"""Finding a database's gait cycles, and choosing the ones to blend.

Two cycles with nearly the same parameters still differ in pose, and an interpolation through both
would swing wildly. So of near ones only the best is kept: the steadiest and the most typical.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.control import gait
from motiondb.control.blend.own_parameters import OwnParameters
from motiondb.control.gait import MIDDLE, PHASE, START, STOP
from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.progress import tell

SPEED, TURN, DIRECTION, OWN = range(4)  # the columns of parameters, in m/s and radians
MOST_EXAMPLES = 96

# For an adult. Examples are at least this far apart. Nearer ones follow the capture more closely,
# and change more from one speed to the next.
SPEED_SPACING, TURN_SPACING, DIRECTION_SPACING = 0.3, np.radians(24), np.radians(35)
OWN_SPACING = 0.4  # of a parameter's range
SLOWEST = 0.2  # m/s
LIMP = 0.15  # of a cycle: the farthest from its middle that the other foot may land
# How unlike a cycle's two ends may be, in metres, or else as a multiple of the best tenth's.
UNSTEADY_METRES, UNSTEADY_TIMES = 0.085, 2.0
VELOCITY_SECONDS = 0.1
ODDNESS, NEIGHBOURS = 0.7, 12  # what it counts to be unlike so many cycles of like parameters
ASIDE = np.radians(50)  # a cycle that goes this far from where it faces makes direction a parameter
SWERVE = 0.1  # seconds: what a speed and direction that change within the cycle count for


@dataclass(frozen=True, eq=False)
class Cycles:
    events: Floats  # (cycles, 6) as from `gait.cycles`, in frames of the database
    parameters: Floats  # (cycles, OWN + the user's)
    scales: Floats  # of the coordinates of `embedded`
    chosen: Ints


def embedded(parameters: Floats, scales: Floats) -> Floats:
    """Coordinates in which a distance of 1 is the spacing. A direction has two, as it is round."""
    turned = parameters[:, DIRECTION, None]
    own = [parameters[:, :DIRECTION], np.cos(turned), np.sin(turned), parameters[:, OWN:]]
    return np.hstack(own) * scales


def pace_of(velocities: Floats) -> Floats:
    """The SPEED, TURN and DIRECTION of whole cycles, from the root's own (frames, 3)."""
    moves = ground.planar(velocities)
    return np.array([np.abs(moves).mean(), velocities[:, 2].mean(), np.angle(moves.sum())])


def find_cycles(db: Database, allowed: Bools, own: OwnParameters, size: float) -> Cycles:
    events, paces, swerves = _measured(db, allowed & db.sound & ~db.anchored, size)
    if not len(events):
        raise MotiondbError(
            "the capture has no gait cycle, from one landing of a foot to the next. "
            "Give clips that walk or run for three steps or more, with tags that let them in."
        )
    parameters = np.hstack([paces, own.at(events[:, MIDDLE])])
    first, last = (_states(db, events[:, end]) for end in (START, STOP))
    unsteady = (_apart(first, last) + SWERVE * swerves) / size
    unsteady /= np.sqrt(np.maximum(paces[:, SPEED] / size, 1))  # all in a run is larger
    steady = unsteady <= max(UNSTEADY_METRES, UNSTEADY_TIMES * np.percentile(unsteady, 10))
    for values in np.unique(parameters[:, OWN:], axis=0)[:MOST_EXAMPLES]:  # no style is left out
        same = (parameters[:, OWN:] == values).all(axis=1)
        steady |= same & (unsteady == unsteady[same].min())

    spans = np.ptp(parameters[steady, OWN:], axis=0)
    aside = np.abs(parameters[steady, DIRECTION]).max() > ASIDE
    scales = np.array(
        [
            1 / (SPEED_SPACING * np.sqrt(size)),
            1 / TURN_SPACING,
            *[aside / DIRECTION_SPACING] * 2,
            *np.divide(1 / OWN_SPACING, spans, out=np.zeros(len(spans)), where=spans > 0),
        ]
    )
    rows = np.flatnonzero(steady)
    places = embedded(parameters[rows], scales)
    landings = np.stack([first[rows], _states(db, events[rows, MIDDLE])])
    looks = np.hstack(tuple(np.where(events[rows, PHASE, None, None], landings[::-1], landings)))
    faults = unsteady[rows] + ODDNESS * _oddness(places, looks) / size
    return Cycles(events, parameters, scales, np.sort(rows[_spaced(places, faults)]))


def _measured(db: Database, usable: Bools, size: float) -> tuple[Floats, Floats, Floats]:
    """Each cycle's events, its pace, and how far its two steps' velocities are apart."""
    found = []
    for number, clip in enumerate(db.clips):
        tell("Finding gait cycles", number, len(db.clips))
        frames = slice(clip.start, clip.stop)
        if not usable[frames].any():
            continue
        steps = ground.steps_of(db.track[frames]) * db.fps
        for events in gait.cycles(db.read("contacts", frames), db.fps):
            start, middle, stop = np.rint(events[: STOP + 1]).astype(int)
            moves = ground.planar(steps[start:stop])
            halves = np.split(moves, [middle - start])
            if (
                usable[frames][max(start - 1, 0) : stop + 2].all()
                and abs((middle - start) / (stop - start) - 0.5) < LIMP
                and abs(moves.mean()) > SLOWEST * size
            ):
                swerve = abs(halves[0].mean() - halves[1].mean())
                pace = pace_of(steps[start:stop])
                found.append([*events[:PHASE] + clip.start, events[PHASE], *pace, swerve])
    tell("Finding gait cycles", len(db.clips), len(db.clips))
    table = np.reshape(found, (-1, 10))
    return table[:, :6], table[:, 6:9], table[:, 9]


def _states(db: Database, frames: Floats) -> Floats:
    """(frames, 2 * joints, 3), in metres."""
    low, share = frames.astype(int), (frames % 1)[:, None, None]
    parts = [
        factor * (db.read(name, low) * (1 - share) + db.read(name, low + 1) * share)
        for name, factor in (("positions", 1.0), ("velocities", VELOCITY_SECONDS))
    ]
    return np.hstack(parts)


def _apart(first: Floats, second: Floats) -> Floats:
    change = first - second
    return np.sqrt(2 * rot.dot(change, change).mean(axis=-1))


def _oddness(places: Floats, looks: Floats) -> Floats:
    from scipy.spatial import KDTree

    count = min(NEIGHBOURS, len(places))
    distances, near = KDTree(places).query(places, range(1, count + 1))
    weights = np.exp(-(distances**2))
    weights /= weights.sum(axis=1, keepdims=True)
    usual = sum(weights[:, k, None, None] * looks[near[:, k]] for k in range(count))
    return _apart(looks, np.asarray(usual))


def _spaced(places: Floats, faults: Floats) -> list[int]:
    """The best first, each of which puts those that are near it out of the running."""
    spacing = 1.0
    while True:
        left, chosen = np.argsort(faults, kind="stable"), list[int]()
        while len(left) and len(chosen) < MOST_EXAMPLES:
            chosen.append(left[0])
            left = left[rot.length(places[left] - places[left[0]]) >= spacing]
        if not len(left):
            return chosen
        spacing *= 1.15
