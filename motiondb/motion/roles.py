"""Which joint is which part of the body: from names where they tell, and else from shape.

Only the ankles and wrists have to be recognised. The rest follows from the hierarchy.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, LEG, SIDES, lineage

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIDED = re.compile(r"(left|right|[lr](?=foot|ankle|hand|wrist|toe|thumb|finger))(.+)")
_SIDE_WORDS = {"left": "left", "l": "left", "lf": "left", "right": "right", "r": "right"}
_ENDS = {LEG: {"foot", "ankle", "talocrural"}, ARM: {"hand", "wrist", "radiocarpal"}}
_TOES = {"toe", "toes", "toebase", "ball", "metatarsophalangeal", "foot"}
_HELPERS = {"twist", "roll", "ik", "target", "pole", "nub"}  # joints that are no part of a limb


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A joint's name in lower-case words, without its namespace, with sides spelled out."""
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(re.split("[:|]", name)[-1])):
        found += joined.groups() if (joined := _SIDED.fullmatch(word)) else [word]
    return tuple(_SIDE_WORDS.get(word, word) for word in found)


def find_roles(sample: Motion) -> tuple[dict[str, int], str]:
    """The roles of a few poses in any units and axes, and what told: names, shape or nothing."""
    skeleton = sample.skeleton
    bones = rot.length(sample.translations[-1]) * (skeleton.parents >= 0)  # a root has no bone
    tree, count, roles = _by_name(
        skeleton.names, *(tuple(x.tolist()) for x in (skeleton.parents, bones))
    )
    if count < 4 and len(by_shape := tree.limbs_by_shape(sample.world_positions)) > count:
        return _roles(tree, by_shape), "shape"
    return dict(roles), "names" if roles else "nothing"


@lru_cache(maxsize=16)
def _by_name(
    names: tuple[str, ...], parents: tuple[int, ...], bones: tuple[float, ...]
) -> tuple[_Tree, int, dict[str, int]]:
    """The tree, its number of named limbs, and their roles. A performer's takes share these."""
    tree = _Tree(names, parents, bones)
    limbs = tree.limbs_by_name()
    return tree, len(limbs), _roles(tree, limbs)


def _roles(tree: _Tree, limbs: dict[tuple[str, tuple[str, ...]], list[int]]) -> dict[str, int]:
    roles = {
        f"{side}_{part}": joint
        for (side, parts), joints in limbs.items()
        for part, joint in zip(parts, joints, strict=True)
    }
    for side in SIDES:
        if (side, LEG) in limbs and (toe := tree.toe(limbs[side, LEG][2])) is not None:
            roles[f"{side}_toe"] = toe
    return tree.trunk(roles) | roles


class _Tree:
    """A hierarchy with its bones' lengths, which no rest pose changes."""

    def __init__(
        self, names: Sequence[str], parents: Sequence[int], bones: Sequence[float]
    ) -> None:
        self.parents, self.bones = parents, bones
        self.words = [set(words(name)) for name in names]
        self.children: list[list[int]] = [[] for _ in self.parents]
        self.reach = [0.0] * len(self.parents)  # the longest chain from a joint's parent through it
        for joint, parent in reversed(list(enumerate(self.parents))):
            self.reach[joint] += self.bones[joint]
            if parent >= 0:
                self.children[parent].insert(0, joint)
                self.reach[parent] = max(self.reach[parent], self.reach[joint])

    def named(self, wanted: set[str], among: Sequence[int]) -> list[int]:
        return [j for j in among if self.words[j] & wanted and not self.words[j] & _HELPERS]

    def longest_chain(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=self.reach.__getitem__))
        return chain

    def fork(self, *joints: int) -> int | None:
        """The lowest joint that all of these descend from."""
        lines = zip(*(lineage(self.parents, joint) for joint in joints), strict=False)
        shared = [level[0] for level in lines if len(set(level)) == 1]
        return shared[-1] if shared else None

    def limbs_by_name(self) -> dict[tuple[str, tuple[str, ...]], list[int]]:
        limbs: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        for parts, ends in _ENDS.items():
            for end in self.named(ends, range(len(self.parents))):
                side = next((side for side in SIDES if side in self.words[end]), None)
                if side and (side, parts) not in limbs:
                    line = [j for j in lineage(self.parents, end) if not self.words[j] & _HELPERS]
                    if len(line) > 3 and self.bones[line[-1]] > 0 and self.bones[line[-2]] > 0:
                        limbs[side, parts] = line[-3:]
        return limbs

    def limbs_by_shape(self, places: Floats) -> dict[tuple[str, tuple[str, ...]], list[int]]:
        """Limbs are pairs of like branches with two long bones, and the legs are the longer."""
        pairs = []
        for children in (children for children in self.children if len(children) > 1):
            longest = sorted(children, key=self.reach.__getitem__)[-6:]
            found = [limb for child in longest if (limb := self._limb_in(child))]
            for (size, one), (other_size, other) in combinations(found, 2):
                unlike = np.abs(size - other_size).sum() / size.sum()
                if unlike < 0.15:
                    pairs.append((float(size.sum() * (1 - unlike)), one, other))
        pairs = [pair for pair in pairs if not self._forks_into(pair, pairs)]
        pairs.sort(reverse=True)
        if len(pairs) < 2 or pairs[1][0] < 0.4 * pairs[0][0]:
            return {}
        (_, *legs), (_, *arms) = pairs[:2]
        if {*legs[0], *legs[1]} & {*arms[0], *arms[1]}:
            return {}
        across = places[:, legs[0][0]] - places[:, legs[1][0]]
        if rot.dot(across, places[:, arms[0][0]] - places[:, arms[1][0]]).sum() < 0:
            arms.reverse()
        sides = SIDES if self._leftness(places, legs, across) >= 0 else SIDES[::-1]
        return {
            (side, parts): limb
            for parts, pair in ((LEG, legs), (ARM, arms))
            for side, limb in zip(sides, pair, strict=True)
        }

    def _limb_in(self, branch: int) -> tuple[Floats, list[int]] | None:
        chain = self.longest_chain(branch)
        sizes = [
            np.array([self.bones[j] for j in chain[i + 1 : i + 3]]) for i in range(len(chain) - 2)
        ]
        if not sizes:
            return None
        # A collar bone can be as long as a forearm, but a hand or a foot never is.
        most = max(size.prod() for size in sizes)
        best = max(i for i, size in enumerate(sizes) if size.prod() >= 0.55 * most)
        return (sizes[best], chain[best : best + 3]) if sizes[best].all() else None

    def _forks_into(
        self,
        pair: tuple[float, list[int], list[int]],
        pairs: list[tuple[float, list[int], list[int]]],
    ) -> bool:
        """Whether one of `pair` is the trunk, which leads to a limb of a pair further out."""
        depth = len(lineage(self.parents, self.fork(pair[1][0], pair[2][0]) or 0))
        return any(
            (pair[1] in other or pair[2] in other)
            and len(lineage(self.parents, self.fork(other[1][0], other[2][0]) or 0)) > depth
            for other in pairs
        )

    def _leftness(self, places: Floats, legs: list[list[int]], across: Floats) -> float:
        """Positive if `across` points to the body's left. Knees and toes point forward."""
        vote = 0.0
        for hip, knee, ankle in legs:
            up = rot.normalized(places[:, hip] - places[:, ankle])
            ahead = places[:, knee] - places[:, ankle]
            if (toe := self.toe(ankle)) is not None:
                ahead = ahead + places[:, toe] - places[:, ankle]
            vote += float(rot.dot(np.cross(up, ahead), across).sum())
        return vote

    def toe(self, ankle: int) -> int | None:
        below = [joint for joint in self.longest_chain(ankle)[1:] if self.bones[joint] > 0]
        return next(iter(self.named(_TOES, below) or below), None)

    def trunk(self, limbs: dict[str, int]) -> dict[str, int]:
        everyone = range(len(self.parents))
        hips, shoulders = (
            [limbs[role] for side in SIDES if (role := f"{side}_{part}") in limbs]
            for part in ("hip", "shoulder")
        )
        chest = self.fork(*shoulders) if len(shoulders) == 2 else self._first({"chest"}, everyone)
        if chest is not None and "neck" in self.words[chest] and self.parents[chest] >= 0:
            chest = self.parents[chest]  # some rigs hang the arms from the neck
        pelvis = self.fork(*hips) if len(hips) == 2 else None
        if pelvis is None:
            pelvis = self._first({"hips", "hip", "pelvis"}, everyone)
        elif "spine" in self.words[pelvis] and self.parents[pelvis] >= 0:
            pelvis = self.parents[pelvis]  # and some hang the legs from the spine
        roles = {"pelvis": pelvis, "chest": chest}
        if chest is not None:
            above = set(lineage(self.parents, pelvis)) if pelvis is not None else set()
            back = [joint for joint in lineage(self.parents, chest)[:-1] if joint not in above]
            roles["spine"] = back[len(back) // 2] if back else None
            roles |= self._neck_and_head(chest, {*shoulders, *hips})
        return {role: joint for role, joint in roles.items() if joint is not None}

    def _neck_and_head(self, chest: int, limb_tops: set[int]) -> dict[str, int | None]:
        head = self._first({"head", "skullbase"}, range(chest + 1, len(self.parents)))
        if head is None or chest not in lineage(self.parents, head):
            chains = [self.longest_chain(child) for child in self.children[chest]]
            chains = [chain for chain in chains if not limb_tops & set(chain)]
            if not chains:
                return {}
            chain = max(chains, key=lambda chain: self.reach[chain[0]])
            head = next((joint for joint in chain if len(self.children[joint]) > 1), chain[-1])
            if "neck" in self.words[head]:
                return {"neck": chain[0]}
        line = lineage(self.parents, head)
        neck = line[line.index(chest) + 1]
        return {"head": head, "neck": neck if neck != head else None}

    def _first(self, wanted: set[str], among: Sequence[int]) -> int | None:
        central = (j for j in self.named(wanted, among) if not self.words[j] & set(SIDES))
        return next(central, None)
