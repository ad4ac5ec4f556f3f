"""Setting up the decoder for a set of demands, and keeping it out of traps."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from motiondb.database.database import Database
from motiondb.decode import beam
from motiondb.decode.caching import cached
from motiondb.decode.columns import EVERY, Frames
from motiondb.decode.constraint import Demands, Tracked
from motiondb.decode.courses import rooted
from motiondb.decode.foretelling import bearings, placeless
from motiondb.decode.hypotheses import CYCLE_TOLL
from motiondb.decode.lattices import TEMPO_RANGE, lattice_of, links_of
from motiondb.decode.narrowing import narrowed
from motiondb.decode.nodes import nodes_of
from motiondb.decode.problem import Decoded, Lattice, Moment
from motiondb.decode.tracking import tracking_of
from motiondb.decode.walking import Course
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, dense
from motiondb.motion import signals
from motiondb.plan.targets import Guide

BEAM_WIDTH = 300
EXACT_FRAMES = 50_000  # on a larger database the outlook is estimated
LARGE_WIDTHS = (150, 500)  # there, the usual beam without a route and with one
# The walk that leads into a good turn is chosen seconds before it, which the estimate tells badly.
CORNER_BREADTH, CORNER_RATE = 2, 1.2  # times as wide, on a route that turns at these radians/s
WALKING_EFFORT = 0.4  # of the jumps that are followed, as a plain route needs no rare ones
# One that is larger still is first narrowed. Poses need room for the ways between movements.
MOST_FRAMES, NARROWED_FRAMES, POSED_ROOM = 500_000, 100_000, 2.5
MIRROR_COST = 1e-3  # settles a tie between a clip and its mirror image, which rounding would
# For each step on a stair or a seat. They play if curves ask for them, and never by chance.
ANCHORED_COST, ROUTED_ANCHORED_COST = 1.0, 100.0
SHORTEST_CYCLE_SECONDS = 0.55  # replaying anything shorter looks like trembling
CUTTING_COST = 2000.0  # of a seam within a stretch that must not be cut
LIKING_COST, LIKING_SECONDS = 0.5, 1.0  # for a step, by which a seed likes some stretches better
LUCK_SIZE, TRACKING_LUCK = 65_537, 0.5  # less luck keeps closer to the best result
DEAD_END_COST = 1000.0  # greedy decoding cannot see a dead end coming


@dataclass(frozen=True, eq=False)
class Manner:
    """How a search goes. `bias` is a cost for each frame that is no part of a result's worth.

    On a large database, every pruning is as much wider as `width` is than the usual one.
    If `exact`, such a database is searched like a small one: whole, with the exact outlook.
    """

    greedy: bool = False
    seed: int | None = None
    bias: Floats | float = 0.0
    width: int = BEAM_WIDTH
    exact: bool = False

    def __post_init__(self) -> None:
        if self.seed is not None and (not isinstance(self.seed, int | np.integer) or self.seed < 0):
            raise MotiondbError(f"the seed is {self.seed!r}. Give a whole number from 0.")


def search(
    db: Database,
    frames: int,
    demands: Demands,
    tracked: Sequence[Tracked],
    course: Course,
    guide: Guide | None,
    manner: Manner,
    moments: Sequence[Moment] = (),
) -> Decoded:
    """The sequence for a result of `frames` frames."""
    graph, greedy, steps = db.graph, manner.greedy, len(course.timetable) - 1
    posed = any(one.is_pose for one in tracked)
    asked, random = bool(guide or moments or posed), np.random.default_rng(manner.seed or 0)
    large = len(db) > EXACT_FRAMES and not manner.exact
    # An estimated outlook needs a beam to make up for it, unless anything will do.
    choosy = bool(tracked or moments) or demands.uncut is not None
    wide = not greedy and bool(guide or (large and choosy))
    plain = guide and not moments and all(one.yields for one in tracked)
    bias, breadth = manner.bias, manner.width / BEAM_WIDTH
    if manner.seed is not None and (asked or wide):
        bias = bias + _likings(db, random, graph.segment_frames if large else 1)
    priors = partial(_priors, db, guide is not None, [bias, demands.costs])
    if (uncut := demands.uncut) is not None:
        moments = [*moments, Moment(0, CUTTING_COST * uncut), Moment(frames, CUTTING_COST * uncut)]
    paces = placeless(db, guide, course) if guide else []
    foretold = bearings(db, guide, course) if guide and large and not course.aims[0] else paces

    among: Frames = EVERY
    if large and len(db) > MOST_FRAMES:
        own = priors(slice(None, None, graph.segment_frames))
        times = (np.arange(steps) + 0.5) * course.seconds
        most = round(NARROWED_FRAMES * breadth * (POSED_ROOM if posed else 1))
        among = narrowed(graph, own, [*tracked, *foretold], moments, times, most)
    links = (
        cached(db, "links", lambda: links_of(graph)) if among is EVERY else links_of(graph, among)
    )
    # With nothing to follow, a change of tempo would only be a way to skip transitions.
    tempos = (demands.tempo or TEMPO_RANGE) if asked else (1.0, 1.0)
    lattice = lattice_of(links, graph.segment_frames, priors(among), steps, tempos)
    # The least of costs less Gumbel noise is a draw by their probabilities. A wide beam would
    # gather lucky jumps instead, so there only the likings differ.
    if manner.seed is not None and not wide:
        luck = random.gumbel(size=LUCK_SIZE) * (TRACKING_LUCK if asked else 1)
        lattice = lattice._replace(luck=luck.astype(np.float32))
    if not guide and not posed:
        lattice = lattice._replace(played=np.empty(len(links.limits) + 1, np.float32))
    if uncut is not None:
        lattice = _without_cuts(lattice, uncut[among])
    if greedy:
        dead = np.roll(graph.dead_ends[among], -graph.segment_frames)[links.targets]
        lattice = _dearer(lattice, dead, DEAD_END_COST)
    setting = lattice, frames, db.fps, moments, paces, among, len(db)
    tracking = foresight = tracking_of(tracked, *setting)
    if guide:
        course, tracked = rooted(course, db, among), [*tracked, *foretold]
        foresight = tracking_of(tracked, *setting)

    width = math.ceil(breadth * LARGE_WIDTHS[bool(guide)]) if large else manner.width
    if large and guide and plain and _turn_rates(guide, course).max() > CORNER_RATE:
        width *= CORNER_BREADTH
    width = width if wide else 1
    decode = partial(beam.decode, lattice, tracking, course, width, None if greedy else foresight)
    shortest = math.ceil(SHORTEST_CYCLE_SECONDS * db.fps / graph.segment_frames)
    if large:  # decoding again would take too long, so the beam itself shuns short cycles
        thin = partial(nodes_of, lattice, effort := max(breadth, 1))
        if among is EVERY and uncut is None:
            thin = partial(cached, db, ("nodes", effort), thin)
        nodes = (
            None if greedy else thin()._replace(effort=effort * (WALKING_EFFORT if plain else 1))
        )
        decoded = decode(nodes, shortest - 1)
    else:
        decoded = _without_trembling(decode, lattice, shortest)
    played = decoded.frames if isinstance(among, slice) else among[decoded.frames]
    unbiased = decoded.cost - float(np.broadcast_to(bias, len(db))[played].sum())
    return replace(decoded, frames=played, cost=unbiased)


def _priors(
    db: Database, routed: bool, costs: Sequence[Floats | float | None], frames: Frames
) -> Floats:
    lengths = [clip.stop - clip.start for clip in db.clips]
    mirrored = np.repeat([clip.mirrored for clip in db.clips], lengths)[frames]
    anchored = (ROUTED_ANCHORED_COST if routed else ANCHORED_COST) * db.anchored[frames]
    own = (np.broadcast_to(one, len(db))[frames] for one in costs if one is not None)
    return sum(own, MIRROR_COST * mirrored + anchored)


def _turn_rates(guide: Guide, course: Course) -> Floats:
    directions = guide.at(course.timetable)[1]
    return np.abs(np.angle(directions[1:] * directions[:-1].conj())) / course.seconds


def _likings(db: Database, random: np.random.Generator, spacing: int) -> Floats:
    """A cost for each frame that drifts at random. It is drawn for every `spacing` frames."""
    noise = random.normal(size=-(-len(db) // spacing))
    liking = signals.smooth(noise, LIKING_SECONDS * db.fps / spacing, level_ends=True)
    liking = LIKING_COST * (liking - liking.min()) / (liking.std() + 1e-9)
    return np.repeat(liking, spacing)[: len(db)]


def _without_cuts(lattice: Lattice, uncut: Bools) -> Lattice:
    counts = np.diff(lattice.starts)
    jumps = np.repeat(np.arange(len(uncut), dtype=np.int32), counts) != lattice.targets
    return _dearer(
        lattice, jumps & (np.repeat(uncut, counts) | uncut[lattice.targets]), CUTTING_COST
    )


def _dearer(lattice: Lattice, transitions: Bools, cost: float) -> Lattice:
    return lattice._replace(costs=dense(lattice.costs + np.float32(cost) * transitions, np.float32))


def _without_trembling(decode: Callable[[], Decoded], lattice: Lattice, shortest: int) -> Decoded:
    """Where a short cycle appears, jumps are only allowed every few steps, which rules it out."""
    between = np.arange(len(lattice.tolls)) % shortest != 0
    for reach in (2 * shortest, 4 * shortest, len(between), 0):
        if not (replays := _replayed(decoded := decode(), shortest)).any():
            break
        lattice.tolls[signals.widened(replays, reach) & between] = CYCLE_TOLL
    return decoded


def _replayed(decoded: Decoded, steps: int) -> Bools:
    """The steps that play frames again which played fewer than `steps` steps before."""
    starts, stops = decoded.frames, decoded.frames + decoded.advances
    again = np.zeros(len(starts), bool)
    for lag in range(1, steps):
        again[lag:] |= (starts[:-lag] < stops[lag:]) & (starts[lag:] < stops[:-lag])
    return again
