"""Finding the camera's scale and pitch, and the way that the person faces in each key frame."""

from __future__ import annotations

import numpy as np

from motiondb.decode.columns import thinned
from motiondb.decode.video.comparing import HEADINGS, TURN, Comparer, softest
from motiondb.decode.video.examples import Examples
from motiondb.decode.video.figure import Figure
from motiondb.decode.video.marks import Marks, centred
from motiondb.decode.video.timelines import likeliest
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot

PITCHES = (-20.0, -5.0, 10.0, 25.0, 40.0, 55.0)
USUAL_PITCH, PITCH_SPREAD = 3.0, 10.0  # degrees; most videos are shot about level
POLLED_FRAMES, POLLED_EXAMPLES = 24, 250  # that the camera is found from
UNLIKE = 0.03  # of a correlation: a part that falls this short counts a quarter towards the size
TURNING = 0.5  # radians that a heading usually wanders in a second
TURNING_TAILS = 4.0  # lower believes a sudden turn sooner
AWAY_COST = 0.15  # for each key frame with its back to the camera, which settles ties
SWAP_COST, SWAPPED_COST = 2.5, 1.0  # of a swap's beginning or end, and of each key frame in it


def _rough_scale(marks: Marks, examples: Examples) -> float:
    """Pixels in a metre, as the marks are usually spread about as widely as the examples are."""
    some = marks[thinned(len(marks), 4 * POLLED_FRAMES)]
    weights, places = some.confidence[:, None], examples.places[:POLLED_EXAMPLES]
    own = (some.confidence * rot.length(centred(some.points, some.confidence)) ** 2).sum(axis=1)
    flat = centred(places[None], weights) ** 2 @ [0.5, 1, 0.5]
    usual = np.percentile((weights * flat).sum(axis=-1), 65, axis=1)
    if not (known := (own > 1e-12) & (usual > 1e-9)).any():
        raise MotiondbError("no key frame has two joints apart. Mark more joints in one.")
    return float(np.sqrt(np.median(own[known] / usual[known])))


def camera_for(marks: Marks, figure: Figure, examples: Examples) -> tuple[float, float]:
    """The pixels in a metre and the pitch at which the examples are most like the marks."""
    scale = _rough_scale(marks, examples)
    marks = marks[np.unique(np.linspace(0, len(marks) - 1, POLLED_FRAMES).astype(int))]
    places = examples.places[:POLLED_EXAMPLES]
    comparers = [Comparer(figure, places, examples.size, pitch) for pitch in PITCHES]

    def tried(comparer: Comparer, scale: float) -> tuple[float, float]:
        """Its cost, and a better scale."""
        own = marks.over(scale)
        costs = np.array(list(comparer.totals(own))).reshape(len(own), -1)
        best = comparer.seen.reshape(-1, len(figure), 3)[costs.argmin(axis=1)]
        return float(softest(costs).sum()), scale * float(np.median(sizes_of(own, best, figure)))

    level = comparers[int(np.abs(np.subtract(PITCHES, USUAL_PITCH)).argmin())]
    for _ in range(2):
        scale = tried(level, scale)[1]
    costs, scales = np.array([tried(comparer, scale) for comparer in comparers]).T
    # Key frames of one shot share their errors, so many are not much surer than a few.
    costs = costs / len(marks) ** 0.5 + np.log1p(
        ((np.array(PITCHES) - USUAL_PITCH) / PITCH_SPREAD) ** 2
    )
    at = int(np.clip(costs.argmin(), 1, len(PITCHES) - 2))
    fine = np.linspace(PITCHES[at - 1], PITCHES[at + 1], 61)
    curve = np.polyfit(PITCHES[at - 1 : at + 2], costs[at - 1 : at + 2], 2)
    pitch = float(fine[np.polyval(curve, fine).argmin()])
    return float(np.interp(pitch, PITCHES, scales)), pitch


def sizes_of(marks: Marks, seen: Floats, figure: Figure) -> Floats:
    """For each frame, how much larger the marks are than the places that were matched to them."""
    sure, sums = marks.confidence * figure.trust, np.full((2, len(marks)), 1e-9)
    for group in figure.groups:
        weights = sure[:, group]
        own, other = (centred(one[:, group, :2], weights) for one in (marks.points, seen))
        spreads = [(weights * rot.length(one) ** 2).sum(axis=1) for one in (own, other)]
        # A part that has another shape says nothing of the size.
        alike = (weights * rot.dot(own, other)).sum(axis=1) / np.sqrt(np.prod(spreads, 0) + 1e-18)
        sums += np.sqrt(spreads) / (1 + (1 - alike) / UNLIKE) ** 2
    return np.divide(*sums)


def headings_of(marks: Marks, comparer: Comparer, examples: Examples) -> tuple[Ints, Bools]:
    """The likeliest heading of each frame, in TURNs, and whether all its sides are swapped.

    A body with its sides swapped looks just like its mirror image facing away, so only a turn that
    is too sudden tells of it.
    """
    rarity = -np.log(examples.chances).astype(np.float32)
    costs = np.array([softest(own + rarity) for own in comparer.totals(marks)])
    numbers = np.arange(HEADINGS)
    costs = np.hstack([costs, costs[:, (HEADINGS // 2 - numbers) % HEADINGS] + SWAPPED_COST])
    costs += AWAY_COST * np.tile(1 - np.cos(TURN * numbers), 2) / 2
    costs[[0, -1], HEADINGS:] += SWAP_COST / 2
    turns = np.tile(ground.wrapped(TURN * (numbers[:, None] - numbers)), (2, 2)) ** 2
    swaps = SWAP_COST * np.kron(1 - np.eye(2), np.ones((HEADINGS, HEADINGS)))
    spreads = TURNING**2 * np.diff(marks.times, prepend=0) + TURN**2 / 4

    def changes(step: int) -> Floats:
        return swaps + TURNING_TAILS * np.log1p(turns / (2 * TURNING_TAILS * spreads[step]))

    states = likeliest(costs, changes)
    return states % HEADINGS, states >= HEADINGS
