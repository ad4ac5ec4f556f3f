"""The forward pass: a beam of hypotheses, ranked by their cost so far plus their outlook.

One wide with the exact outlook it is Viterbi decoding, and one wide with none it is greedy.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from motiondb.decode import coarse, viterbi
from motiondb.decode.hypotheses import COST, FACING_Z, KEY, Beam, X, advance
from motiondb.decode.nodes import Nodes
from motiondb.decode.problem import Decoded, Lattice, Tracking
from motiondb.decode.viterbi import Outlook
from motiondb.decode.walking import Course
from motiondb.progress import tell

# A request with more steps times frames than this is decoded in blocks, in bounded memory.
MOST_CELLS = 60_000_000
ESTIMATED_STEPS = 240  # in a block of an outlook that is estimated
OVERLAP_STEPS = 40  # how far past a block its outlook sees
# Hypotheses at one frame that are this alike are merged: in metres along, and radians. Among many
# near copies of a movement, only the rough rule leaves room for other movements.
MERGING, ROUGH_MERGING = (0.15, 0.15), (0.3, np.inf)


def decode(
    lattice: Lattice,
    tracking: Tracking,
    course: Course,
    width: int,
    foresight: Tracking | None,
    nodes: Nodes | None = None,
    recall: int = 0,
) -> Decoded:
    """`foresight` is what the outlook is worked out from. With none there is no outlook.

    With `nodes`, the outlook is only estimated, from those. Playing frames of the last `recall`
    steps again has a toll.
    """
    steps = len(tracking.wanted)
    lattice.played[:] = -np.inf
    if (len(course.timetable), len(lattice.tolls)) != (steps + 1, steps) or width < 1:
        raise ValueError("the parts of the problem must have the same steps, and the beam a width")
    if len(course.guide) and len(course.places) != len(lattice.limits):
        raise ValueError("a route needs the ground root of the lattice's frames")
    links, figures = np.empty((steps, width, 3), np.int32), np.empty((steps, width, 2), np.float32)
    alive, survivors = np.zeros((width, KEY + 1)), 1
    rough = nodes and not course.aims[0]
    beam = Beam(alive, links, figures, recall, *(ROUGH_MERGING if rough else MERGING))
    if len(course.guide):
        place, facing = course.guide[0], course.aims[0] or course.directions[0]
        alive[0, X : FACING_Z + 1] = place.imag, place.real, facing.imag, facing.real
    block = max(MOST_CELLS // len(lattice.limits), 2 * OVERLAP_STEPS)
    looking: Callable[[int, int], Outlook] | None
    looking = foresight and partial(viterbi.outlook, lattice, foresight)
    if foresight and nodes:
        block, looking = ESTIMATED_STEPS, coarse.Estimator(nodes, lattice, foresight).outlook
    block = steps if steps <= block else block - OVERLAP_STEPS
    for first in range(0, steps, block):
        stop = min(first + block, steps)
        last = min(stop + OVERLAP_STEPS, steps)
        outlook = looking(first, last) if looking else viterbi.no_outlook(lattice)
        for step in range(first, stop):
            view = min(step - first, len(outlook.entering) - 1)
            now = Outlook(outlook.entering[view], outlook.leaving[view], outlook.shift)
            survivors = advance(lattice, tracking, course, now, beam, step, survivors)
            tell("Decoding", step + 1, steps)
        del outlook, now  # before the next one is made

    slots, cost = np.zeros(steps, int), float(alive[0, COST])
    for step in range(steps - 1, 0, -1):
        slots[step - 1] = links[step, slots[step], 2]
    frames, choices, _ = links[np.arange(steps), slots].T.astype(np.int64)
    if not len(course.guide):
        return Decoded(frames, lattice.advances[choices], cost)
    steers, along = figures[np.arange(steps), slots].T.astype(float)
    heading = float(np.angle(course.aims[0] or course.directions[0]))
    if not course.anchored:
        heading, steers[0] = heading + steers[0], 0
    return Decoded(frames, lattice.advances[choices], cost, steers, along, heading)
