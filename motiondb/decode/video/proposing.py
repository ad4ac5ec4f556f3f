"""What the database expects of each key frame: the mean of the examples that look like it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.decode.video.comparing import HEADINGS, TURN, Comparer, chances_of, softest
from motiondb.decode.video.examples import STEP_SECONDS, Examples
from motiondb.decode.video.figure import Figure
from motiondb.decode.video.marks import Marks
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.progress import tell

ASIDE = np.array([-1, 0, 1])  # headings that are tried beside the likeliest
ASIDE_COST = 0.5
MEMORY_SECONDS = 0.8  # in about this time, a pose stops telling of the next
BLOCK_FRAMES, OVERLAP_FRAMES = 400, 10
BODY_SHARE = 0.5  # how much the rest of the body counts in choosing examples for one limb
DEPTH_METRES = 0.05  # for an adult: the doubt in a bone's depth, even where the examples agree
CONTRARY_COST = 3.0  # of an example with a bone that points against the user's `nearer`


@dataclass(frozen=True, eq=False)
class Proposal:
    """In the camera's axes, (frames, joints, 3): the likeliest `whole` pose, and the `bones` that
    are likeliest for each limb. `doubts` (frames, joints) are of the bones' depths, in metres."""

    headings: Floats
    whole: Floats
    bones: Floats
    doubts: Floats


def propose(
    marks: Marks, headings: Ints, comparer: Comparer, figure: Figure, examples: Examples
) -> Proposal:
    """`marks` are in metres, and `headings` in TURNs."""
    count = len(marks)
    turns, doubts = np.empty(count), np.empty((count, len(figure)))
    whole, bones = np.empty((2, count, len(figure), 3))
    seen_bones = figure.bones(comparer.seen)
    for first in range(0, count, BLOCK_FRAMES):
        start, stop = max(first - OVERLAP_FRAMES, 0), min(first + BLOCK_FRAMES, count)
        block = slice(start, stop + OVERLAP_FRAMES)
        costs = _costs(marks[block], headings[block], comparer, figure, seen_bones)
        totals = costs.sum(axis=0) + np.float32(ASIDE_COST) * ASIDE[:, None] ** 2
        totals += _from_neighbours(marks.times[block], softest(totals, 1), examples)[:, None]
        for frame in range(first, stop):
            around, own = (headings[frame] + ASIDE) % HEADINGS, totals[frame - start]
            chances = chances_of(own, (0, 1))
            turns[frame] = TURN * (headings[frame] + chances.sum(axis=1) @ ASIDE)
            whole[frame] = np.tensordot(chances.astype(np.float32), comparer.seen[around])
            parts = BODY_SHARE * own + (1 - BODY_SHARE) * costs[:-1, frame - start]
            parts[0] = own
            each = chances_of(parts, (1, 2)).reshape(len(parts), -1).astype(np.float32)
            options, mine = seen_bones[around], (figure.limbs, np.arange(len(figure)))
            means = (each @ options.reshape(each.shape[1], -1)).reshape(len(parts), -1, 3)[mine]
            squares = (each @ options[..., 2].reshape(each.shape[1], -1) ** 2)[mine]
            bones[frame], doubts[frame] = means, np.maximum(squares - means[:, 2] ** 2, 0)
        tell("Reconstructing poses", stop, count)
    doubts = np.sqrt(doubts + (DEPTH_METRES * examples.size) ** 2)
    return Proposal(np.unwrap(turns), whole, bones, doubts)


def _costs(
    marks: Marks, headings: Ints, comparer: Comparer, figure: Figure, bones: Floats
) -> Floats:
    """(groups and the whole, frames, ASIDE, examples)."""
    costs = np.empty((len(figure.groups) + 1, len(marks), len(ASIDE), bones.shape[1]), np.float32)
    for heading in np.unique(headings):
        around, own = (heading + ASIDE) % HEADINGS, headings == heading
        costs[:, own] = comparer.costs(marks[own], around)
        for joint in np.flatnonzero(marks.nearer[own].any(axis=0)):
            bone = bones[around, :, joint]
            towards = bone[..., 2] / (rot.length(bone) + 1e-9)
            against = np.clip(-3 * marks.nearer[own, joint, None, None] * towards, 0, 1)
            costs[figure.limbs[joint], own] += CONTRARY_COST * against
    return costs


def _from_neighbours(times: Floats, costs: Floats, examples: Examples) -> Floats:
    """(frames, examples): what the other frames add to each cost, by forward-backward."""
    likelihoods, gaps = chances_of(costs).astype(np.float32), np.diff(times)
    usual = examples.chances.astype(np.float32)
    remembered = np.exp(-np.maximum(gaps - STEP_SECONDS, 0) / MEMORY_SECONDS).tolist()
    steps = np.clip(np.rint(gaps / STEP_SECONDS), 1, 3).astype(int)
    before, after = np.tile(usual, (len(times), 1)), np.ones(likelihoods.shape, np.float32)
    for gap in range(len(gaps)):
        chances = before[gap] * likelihoods[gap]
        chances = np.maximum(chances / chances.sum(), 1e-15)
        for _ in range(steps[gap]):
            chances = chances @ examples.following
        before[gap + 1] = remembered[gap] * chances + (1 - remembered[gap]) * usual
    for gap in reversed(range(len(gaps))):
        chances = after[gap + 1] * likelihoods[gap + 1]
        chances = np.maximum(chances / (chances @ usual), 1e-15)
        for _ in range(steps[gap]):
            chances = examples.following @ chances
        after[gap] = remembered[gap] * chances + 1 - remembered[gap]
    return -np.log(before * after + 1e-30)
