"""Draft: poses that are changed in place, since a long result has no room for copies."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from motiondb.kernels import Floats
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Draft:
    """As a Motion, with arrays that may be written to."""

    skeleton: Skeleton
    rotations: Floats
    translations: Floats
    fps: float

    @classmethod
    def of(cls, motion: Motion) -> Draft:
        return cls(motion.skeleton, motion.rotations.copy(), motion.translations.copy(), motion.fps)

    def __len__(self) -> int:
        return len(self.rotations)

    def motion(self) -> Motion:
        """It shares the arrays, so it must not be kept past the next change."""
        return Motion(self.skeleton, self.rotations, self.translations, self.fps)

    def move(self, turn: Floats, shift: Floats, joints: Collection[int]) -> None:
        """Turn these joints about the world's origin, and then shift them."""
        before = {joint: self._in_world(joint) for joint in joints}
        self.put(
            {
                joint: (rot.multiply(turn, turns), rot.rotate(turn, places) + shift)
                for joint, (turns, places) in before.items()
            }
        )

    def put(self, wanted: Mapping[int, tuple[Floats, Floats]]) -> None:
        """Give some joints world rotations and positions. Their children follow."""
        for joint in sorted(wanted):
            turns, places = wanted[joint]
            if (parent := int(self.skeleton.parents[joint])) >= 0:
                parent_turns, parent_places = self._in_world(parent)
                undo = rot.inverse(parent_turns)
                turns, places = rot.multiply(undo, turns), rot.rotate(undo, places - parent_places)
            self.rotations[:, joint], self.translations[:, joint] = turns, places

    def _in_world(self, joint: int) -> tuple[Floats, Floats]:
        parents = self.skeleton.parents
        if parents[joint] < 0:
            return self.rotations[:, joint], self.translations[:, joint]
        turns, places = kinematics.forward(parents, self.rotations, self.translations, [joint])
        return turns[:, 0], places[:, 0]
