"""A hierarchy with its names and its bones' lengths, which no rest pose changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from motiondb.motion.joint_names import words
from motiondb.motion.skeleton import SIDES, lineage

Limbs = dict[tuple[str, tuple[str, ...]], list[int]]  # a side and LEG or ARM, to three joints

# Joints that have no role, whatever else their names say.
_HELPERS = {"twist", "roll", "ik", "target", "pole", "nub", "effector", "tweak", "heel"}
_TOES = {"toe", "toes", "ball", "metatarsophalangeal", "midtarsal"}
_LEAST_FOOT = 0.2  # of the shin: a joint nearer to the ankle than this is in the arch


class JointTree:
    def __init__(
        self, names: Sequence[str], parents: Sequence[int], bones: Sequence[float]
    ) -> None:
        self.parents, self.bones = parents, bones
        self.words = [set(words(name)) for name in names]
        self.children: list[list[int]] = [[] for _ in parents]
        self.reach = [0.0] * len(parents)  # the longest chain from a joint's parent through it
        self.levels = [1] * len(parents)  # the most joints in a chain from a joint
        self.depths = [0.0] * len(parents)  # the length of the bones from the root
        for joint, parent in enumerate(parents):
            if parent >= 0:
                self.depths[joint] = self.depths[parent] + bones[joint]
                self.children[parent].append(joint)
        for joint, parent in reversed(list(enumerate(parents))):
            self.reach[joint] += bones[joint]
            if parent >= 0:
                self.reach[parent] = max(self.reach[parent], self.reach[joint])
                self.levels[parent] = max(self.levels[parent], self.levels[joint] + 1)

    def helps(self, joint: int) -> bool:
        return not self.words[joint].isdisjoint(_HELPERS)

    def side(self, joint: int) -> str | None:
        return next((side for side in SIDES if side in self.words[joint]), None)

    def named(self, wanted: set[str], among: Iterable[int]) -> list[int]:
        return [joint for joint in among if self.words[joint] & wanted and not self.helps(joint)]

    def longest_chain(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=self.reach.__getitem__))
        return chain

    def below(self, joint: int) -> list[int]:
        """Every descendant, with the nearest generations first."""
        found = list(self.children[joint])
        for other in found:
            found.extend(self.children[other])
        return found

    def fork(self, *joints: int) -> int | None:
        """The lowest joint that all of these descend from."""
        lines = zip(*(lineage(self.parents, joint) for joint in joints), strict=False)
        shared = [level[0] for level in lines if len(set(level)) == 1]
        return shared[-1] if shared else None

    def span(self, top: int, bottom: int) -> float:
        """The length of the bones from a joint down to one of its descendants."""
        return self.depths[bottom] - self.depths[top]

    def toe(self, knee: int, ankle: int) -> int | None:
        """The joint at the ball of the foot."""
        chain = [j for j in self.longest_chain(ankle)[1:] if self.bones[j] and not self.helps(j)]
        others = (joint for joint in self.below(ankle) if self.bones[joint])
        if named := self.named(_TOES, chain) or self.named(_TOES, others):
            return named[0]
        least = _LEAST_FOOT * self.span(knee, ankle)
        return next((j for j in chain if self.span(ankle, j) >= least), chain[0] if chain else None)
