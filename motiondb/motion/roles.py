"""Which joint is which part of the body: from names where they tell, and else from shape.

Only the ankles and wrists have to be recognised. The rest follows from the hierarchy.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.joint_tree import JointTree, Limbs
from motiondb.motion.limb_shapes import (
    CLEAR_SIDES,
    PROPORTIONS,
    leftness,
    leg_table,
    limbs_by_shape,
)
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, LEG, OTHER_SIDE, SIDES, lineage

_ENDS = {LEG: {"foot", "ankle", "talocrural"}, ARM: {"hand", "wrist", "radiocarpal", "palm"}}
_PELVIS = {"hips", "hip", "pelvis"}
# These name one bone, so numbered joints that share one are its pieces. "Leg1, Leg2" are not.
_ONE_BONE = {"thigh", "shin", "calf", "upper", "up", "lower", "low", "fore", "knee", "elbow"}
_HEAD_TIP = 1.5  # a last bone this many times the one before spans the skull, and not the neck


def find_roles(sample: Motion) -> tuple[dict[str, int], str]:
    """The roles of a few poses in any units and axes, and what told.

    That is "names", "shape" or "nothing". It is "shape, unsure" where the evidence is weak, and
    "names, against the shape" where the named sides are kept though the body shows the opposite.
    """
    skeleton = sample.skeleton
    bones = rot.length(sample.translations[-1]) * (skeleton.parents >= 0)  # a root has no bone
    named = _by_name(skeleton.names, tuple(skeleton.parents.tolist()), tuple(bones.tolist()))
    tree, places = named.tree, sample.world_positions
    roles, legs, told = dict(named.roles), named.legs, "names" if named.roles else "nothing"
    if len(named.sound) < 4:
        shaped, sure = limbs_by_shape(tree, places)
        if shaped and (limbs := _completed(named, shaped)) != named.limbs:
            roles, legs = _roles(tree, limbs, places), _legs(tree, limbs)
            told = "shape" if sure else "shape, unsure"
    if legs is not None and named.limbs and leftness(places, legs) <= -CLEAR_SIDES:
        told = "names, against the shape"
    return roles, told


@dataclass(frozen=True)
class _Named:
    """What the names tell."""

    tree: JointTree
    limbs: Limbs
    sound: Limbs  # those with a limb's proportions
    roles: dict[str, int]
    legs: Ints | None


@lru_cache(maxsize=16)  # a performer's takes share these
def _by_name(names: tuple[str, ...], parents: tuple[int, ...], bones: tuple[float, ...]) -> _Named:
    tree = JointTree(names, parents, bones)
    limbs: Limbs = {
        (side, parts): limb
        for parts, ends in _ENDS.items()
        for side in SIDES
        if (limb := _named_limb(tree, side, ends))
    }
    sound = {key: limb for key, limb in limbs.items() if _in_proportion(tree, *limb)}
    return _Named(tree, limbs, sound, _roles(tree, limbs, None), _legs(tree, limbs))


def _named_limb(tree: JointTree, side: str, ends: set[str]) -> list[int] | None:
    found = {j for j in tree.named(ends, range(len(tree.parents))) if side in tree.words[j]}
    beyond: set[int] = set()  # a foot below an ankle is a toe, and a hand below a wrist a knuckle
    for joint, parent in enumerate(tree.parents):
        if parent in beyond or (parent in found and tree.parents[parent] >= 0):
            beyond.add(joint)
    # The plainest name is the joint itself, and longer ones are things fixed near it.
    for end in sorted(found - beyond, key=lambda joint: (len(_stem(tree, joint)), joint))[:8]:
        line = [j for j in lineage(tree.parents, end) if not tree.helps(j) and not _piece(tree, j)]
        if len(line) > 3 and tree.span(*line[-3:-1]) > 0 and tree.span(*line[-2:]) > 0:
            return line[-3:]
    return None


def _stem(tree: JointTree, joint: int) -> set[str]:
    return {word for word in tree.words[joint] if not word.isdigit()}


def _piece(tree: JointTree, joint: int) -> bool:
    """Whether it only carries on its parent's bone, as thigh.L.001 does."""
    stem, parent = _stem(tree, joint), tree.parents[joint]
    return parent >= 0 and bool(stem & _ONE_BONE) and stem == _stem(tree, parent)


def _in_proportion(tree: JointTree, top: int, middle: int, end: int) -> bool:
    return PROPORTIONS[0] <= tree.span(middle, end) / tree.span(top, middle) <= PROPORTIONS[1]


def _completed(named: _Named, shaped: Limbs) -> Limbs:
    """The named limbs, with the shape's for those that are missing or odd. Names decide sides."""
    swapped = {(OTHER_SIDE[side], parts): limb for (side, parts), limb in shaped.items()}

    def agreement(limbs: Limbs) -> int:
        return sum(len({*limb} & {*limbs[key]}) for key, limb in named.limbs.items())

    limbs = max(shaped, swapped, key=agreement)
    if named.limbs and not agreement(limbs):
        return named.limbs
    # The shape may put right an odd limb's upper joints, but not its named end.
    kept = {key: limb for key, limb in named.limbs.items() if limb[2] != limbs[key][2]}
    return limbs | kept | named.sound


def _legs(tree: JointTree, limbs: Limbs) -> Ints | None:
    legs = [limbs[side, LEG] for side in SIDES if (side, LEG) in limbs]
    return leg_table(tree, *legs) if len(legs) == 2 else None


def _roles(tree: JointTree, limbs: Limbs, places: Floats | None) -> dict[str, int]:
    """`places` is given where the names cannot be counted on."""
    roles: dict[str, int | None] = {}
    for (side, parts), joints in limbs.items():
        roles |= {f"{side}_{part}": joint for part, joint in zip(parts, joints, strict=True)}
        if parts == LEG:
            roles[f"{side}_toe"] = tree.toe(*joints[1:])
    legs, arms = ([limb for key, limb in limbs.items() if key[1] == parts] for parts in (LEG, ARM))
    chest = _chest(tree, arms)
    pelvis = _pelvis(tree, legs, chest, places)
    trunk = {"pelvis": pelvis, "chest": chest}
    if chest is not None:
        above = set(lineage(tree.parents, pelvis)) if pelvis is not None else set()
        back = [joint for joint in lineage(tree.parents, chest)[:-1] if joint not in above]
        trunk["spine"] = back[len(back) // 2] if back else None
        heights = None
        if places is not None and pelvis is not None:
            up = rot.normalized(places[:, chest] - places[:, pelvis])
            heights = rot.dot(places - places[:, [chest]], up[:, None]).mean(axis=0)
        trunk |= _neck_and_head(tree, chest, {limb[0] for limb in limbs.values()}, heights)
    return {role: joint for role, joint in (trunk | roles).items() if joint is not None}


def _chest(tree: JointTree, arms: list[list[int]]) -> int | None:
    if len(arms) < 2:
        return _first(tree, {"chest"}, range(len(tree.parents)))
    chest = tree.fork(arms[0][0], arms[1][0])
    if chest is not None and "neck" in tree.words[chest] and tree.parents[chest] >= 0:
        return tree.parents[chest]  # some rigs hang the arms from the neck
    return chest


def _pelvis(
    tree: JointTree, legs: list[list[int]], chest: int | None, places: Floats | None
) -> int | None:
    hips = [leg[0] for leg in legs]
    if len(legs) < 2 or (fork := tree.fork(*hips)) is None:
        return _first(tree, _PELVIS, range(len(tree.parents)))
    # Some rigs give the legs a joint of their own, below the one that carries the whole body.
    body = None if chest is None else tree.fork(fork, chest)
    if body is not None and body != fork:
        near = tree.span(body, fork) < 0.5 * tree.span(*legs[0][:2])
        return body if near and body != chest else fork
    if (parent := tree.parents[fork]) < 0 or tree.words[fork] & _PELVIS:
        return fork
    # And some hang the legs from the spine.
    if places is not None:
        between = places[:, hips].mean(axis=1, keepdims=True)
        gaps = rot.length(places[:, [parent, fork]] - between).max(axis=0)
        if gaps[0] < 0.5 * gaps[1]:
            return parent
    return parent if tree.words[parent] & _PELVIS else fork


def _neck_and_head(
    tree: JointTree, chest: int, limb_tops: set[int], heights: Floats | None
) -> dict[str, int | None]:
    head = _first(tree, {"head", "skullbase"}, sorted(tree.below(chest)))
    if head is None:
        in_limbs = {joint for top in limb_tops for joint in lineage(tree.parents, top)}
        starts = [joint for joint in tree.children[chest] if not tree.side(joint)]
        starts = tree.named({"neck"}, starts) or [j for j in starts if j not in in_limbs]
        chains = [[j for j in tree.longest_chain(start) if not tree.helps(j)] for start in starts]
        if not (chains := [chain for chain in chains if chain]):
            return {}
        if heights is None:
            chain = max(chains, key=lambda chain: tree.reach[chain[0]])
        else:  # a cape or a plait may be longer, but it hangs down
            chain = max(chains, key=lambda chain: heights[chain].max())
            chain = chain[: int(np.argmax(heights[chain])) + 1]
        head = _head_in(tree, chain)
        if "neck" in tree.words[head]:
            return {"neck": chain[0]}
    line = lineage(tree.parents, head)
    neck = line[line.index(chest) + 1]
    return {"head": head, "neck": neck if neck != head else None}


def _head_in(tree: JointTree, chain: list[int]) -> int:
    at = next((i for i, joint in enumerate(chain) if len(tree.children[joint]) > 1), len(chain) - 1)
    bone, before = tree.bones[chain[at]], tree.bones[chain[at - 1]]
    is_tip = not tree.children[chain[at]] and bone > _HEAD_TIP * before > 0
    return chain[at - 1] if at > 1 and (is_tip or not bone) else chain[at]


def _first(tree: JointTree, wanted: set[str], among: Iterable[int]) -> int | None:
    return next((joint for joint in tree.named(wanted, among) if not tree.side(joint)), None)
