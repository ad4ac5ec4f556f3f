"""A biped's limbs from its shape and poses alone, in any units and axes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np

from motiondb.kernels import Floats, Ints, dense, kernel
from motiondb.motion import rotations as rot
from motiondb.motion.joint_tree import JointTree, Limbs
from motiondb.motion.quat import bone, cross, dot
from motiondb.motion.skeleton import ARM, LEG, SIDES, lineage

CLEAR_SIDES = 0.04  # of `leftness`: what knees give that are bent by 10 degrees
PROPORTIONS = (1 / 3, 1.45)  # a limb's lower bone over its upper
_UNLIKE = 0.15  # how far the two sides' bones may differ
_STRAIGHT = math.radians(12)  # a joint that never bends further may be a twist bone
_SPLIT_COST = 0.78  # a straight wrist looks like a twist bone, so a split must fit clearly better
_LIKE_LEGS = 0.8  # arms over legs. People have 0.5 to 0.7.
_UPRIGHT = 0.7  # the cosine from the legs' line to the trunk's
_MOST_FORKS, _MOST_BRANCHES, _MOST_LINKS = 32, 6, 14  # these bound the work on any hierarchy


@dataclass(frozen=True)
class _Pair:
    """Two like limbs."""

    one: list[int]
    other: list[int]
    fork: int
    length: float
    unlike: float
    guessed: bool  # twist bones were assumed, and no bend bears that out

    @property
    def joints(self) -> set[int]:
        return {*self.one, *self.other}


def limbs_by_shape(tree: JointTree, places: Floats) -> tuple[Limbs, bool]:
    """Four limbs or none, and whether the evidence is clear. `places` is (frames, joints, 3)."""
    pairs = _pairs(tree, places)
    if len(pairs) < 2:
        return {}, False
    legs, arms = pairs[:2]
    ratio = arms.length / legs.length
    if ratio > _LIKE_LEGS and arms.fork in lineage(tree.parents, legs.fork):
        legs, arms = arms, legs  # length cannot tell, but a body is rooted at its hips
    hips, shoulders, ankles, wrists = (
        (places[:, pair.one[part]] + places[:, pair.other[part]]) / 2
        for part in (0, 2)
        for pair in (legs, arms)
    )
    trunk = float(np.median(rot.length(shoulders - hips))) / legs.length
    if ratio < 0.35 or legs.fork == arms.fork or not 0.2 < trunk < 2:
        return {}, False
    down = rot.normalized(ankles - hips)
    upright = rot.dot(down, rot.normalized(hips - shoulders)) > _UPRIGHT
    on_all_fours = np.median(rot.dot(down, rot.normalized(wrists - shoulders))) > _UPRIGHT
    odd = ratio > _LIKE_LEGS or any(pair.length > 0.7 * arms.length for pair in pairs[2:])
    if (odd and upright.mean() < 0.5) or (on_all_fours and not upright.any()):
        return {}, False

    across = [places[:, pair.one[0]] - places[:, pair.other[0]] for pair in (legs, arms)]
    aligned = float(rot.dot(*map(rot.normalized, across)).mean())
    left = leftness(places, leg_table(tree, legs.one, legs.other))
    limbs: Limbs = {}
    for parts, pair, sign in ((LEG, legs, left), (ARM, arms, (left or 1) * aligned)):
        sides = SIDES if sign >= 0 else SIDES[::-1]
        limbs[sides[0], parts], limbs[sides[1], parts] = pair.one, pair.other
    weak = odd or legs.guessed or arms.guessed or not upright.any()
    return limbs, abs(left) >= CLEAR_SIDES and abs(aligned) > 0.3 and not weak


def _pairs(tree: JointTree, places: Floats) -> list[_Pair]:
    """Pairs of like branches that share no joint, with the longest first."""
    forks = [
        sorted(children, key=tree.reach.__getitem__, reverse=True)[:_MOST_BRANCHES]
        for children in ([j for j in children if tree.levels[j] > 2] for children in tree.children)
        if len(children) > 1
    ]
    forks.sort(key=lambda branches: tree.reach[branches[1]], reverse=True)
    found = []
    for branches in forks[:_MOST_FORKS]:
        chains = [_Chain(tree, branch, places) for branch in branches]
        fork = tree.parents[branches[0]]
        found += [pair for both in combinations(chains, 2) if (pair := _pair(*both, fork))]
    pairs: list[_Pair] = []
    # A tail or the trunk may pass for a leg's partner, but it is never as like as the other leg.
    for pair in sorted(found, key=lambda pair: pair.unlike):
        if not any(pair.joints & other.joints for other in pairs):
            pairs.append(pair)
    return sorted(pairs, key=lambda pair: pair.length, reverse=True)


class _Chain:
    """A branch's longest run of joints, as far as a hand. Its methods take places in that run."""

    def __init__(self, tree: JointTree, branch: int, places: Floats) -> None:
        joints = tree.longest_chain(branch)[:_MOST_LINKS]
        digits = [sum(tree.levels[child] > 2 for child in tree.children[j]) for j in joints]
        self.joints = joints[: next((i + 1 for i, n in enumerate(digits) if n > 2), len(joints))]
        self.bones = [tree.bones[joint] for joint in self.joints]
        steps = np.diff(places[:, self.joints], axis=1)
        bends = rot.vector_angle(steps[:, :-1], steps[:, 1:]).max(axis=0)
        self.straight = [False, *(bends < _STRAIGHT).tolist(), False]

    def length(self, top: int, bottom: int) -> float:
        """Of one bone, or of one that twist bones split about evenly. Otherwise 0."""
        if top < 0 or bottom >= len(self.joints) or not all(self.straight[top + 1 : bottom]):
            return 0.0
        pieces = self.bones[top + 1 : bottom + 1]
        return sum(pieces) if min(pieces) >= 0.3 * max(pieces) else 0.0


def _pair(one: _Chain, other: _Chain, fork: int) -> _Pair | None:
    """The two long bones that both chains have, if any."""
    options = []
    for middle in range(1, min(len(one.joints), len(other.joints)) - 1):
        fits = []
        for above, below in product((1, 2, 3), repeat=2):
            at = middle - above, middle, middle + below
            (upper, lower), twin = (
                [c.length(*ends) for ends in pairwise(at)] for c in (one, other)
            )
            if not all((upper, lower, *twin)):
                continue
            unlike = (abs(upper - twin[0]) + abs(lower - twin[1])) / (upper + lower)
            if unlike < _UNLIKE and PROPORTIONS[0] <= lower / upper <= PROPORTIONS[1]:
                splits = (above > 1) + (below > 1)
                short, long = sorted((upper, lower))
                guessed = splits > 0 and one.straight[middle]
                limbs = ([chain.joints[i] for i in at] for chain in (one, other))
                pair = _Pair(next(limbs), next(limbs), fork, upper + lower, unlike, guessed)
                fit = short * (short / long) ** 2 * _SPLIT_COST**splits
                fits.append((fit, upper * lower, splits, pair))
        if fits:
            options.append(max(fits, key=lambda fit: fit[0])[1:])
    if not options:
        return None
    most, _, best = max(options, key=lambda option: option[0])
    # A collar bone can be as long as a forearm, but a hand or a foot never is.
    later = [pair for size, splits, pair in options if size >= 0.55 * most and not splits]
    return max([best, *later], key=lambda pair: pair.one[1])


def leg_table(tree: JointTree, one: list[int], other: list[int]) -> Ints:
    """(2, 4): each leg's hip, knee, ankle and toe. The ankle stands in for a missing toe."""
    table: Ints = dense([[*leg, tree.toe(*leg[1:]) or leg[2]] for leg in (one, other)], np.int64)
    return table


@kernel
def leftness(places: Floats, legs: Ints) -> float:
    """How far knees and toes point forward, in legs' lengths, if the first leg is the left."""
    total = 0.0
    for frame in range(len(places)):
        pose = places[frame]
        x = bone(pose, legs[1, 0], legs[0, 0])
        for leg in range(2):
            ankle = legs[leg, 2]
            y = bone(pose, ankle, legs[leg, 0])
            z = cross(x, y)
            knee, toe = bone(pose, ankle, legs[leg, 1]), bone(pose, ankle, legs[leg, 3])
            scale = math.sqrt(dot(x, x) * dot(y, y) * dot(knee, knee)) * 2
            if scale > 0:
                total += (dot(z, knee) + dot(z, toe)) / scale
    return total / (2 * len(places))
