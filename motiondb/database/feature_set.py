"""Features: what motion matching compares, and how much each part of it counts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.motion.contacts import foot_joints
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.skeleton import Skeleton

GROUPS = ("positions", "velocities", "pelvis", "path", "facing")
DEFAULT_WEIGHTS = {"positions": 1.0, "velocities": 1.0, "pelvis": 0.5, "path": 1.0, "facing": 0.4}
MOST_JOINTS, MOST_TIMES = 32, 16
MOST_SECONDS, MOST_WEIGHT = 10.0, 1e6


@dataclass(frozen=True)
class Features:
    """What motion matching compares, and how much each part of it counts.

    `joints` are roles or names, and none means the feet. `times` are the seconds ahead at which the
    root's path and facing are compared. `weights` replace the usual ones of some of the groups:
    positions, velocities, pelvis, path and facing.
    """

    joints: Sequence[str] = ()
    times: Sequence[float] = (1 / 3, 2 / 3, 1.0)
    weights: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        joints, times = _listed(self.joints), _listed(self.times)
        if not all(isinstance(joint, str) and joint for joint in joints):
            raise MotiondbError("a joint to match has no name. Give roles or names, like 'head'.")
        if len(joints) > MOST_JOINTS:
            cause = f"there are {len(joints)} joints to match."
            raise MotiondbError(f"{cause} Give at most {MOST_JOINTS}.")
        seconds = tuple(
            require_number("a time to match", t, 0.01, MOST_SECONDS, "s") for t in times
        )
        if not 1 <= len(seconds) <= MOST_TIMES or any(a >= b for a, b in pairwise(seconds)):
            cause = f"the times to match are {', '.join(f'{t:g}' for t in seconds) or 'missing'}."
            raise MotiondbError(f"{cause} Give 1 to {MOST_TIMES}, each later than the last.")
        weights = checked_weights(self.weights)
        if not any((DEFAULT_WEIGHTS | weights).values()):
            raise MotiondbError("every weight is 0, so all frames match alike. Raise one of them.")
        for name, value in (("joints", joints), ("times", seconds), ("weights", weights)):
            object.__setattr__(self, name, value)

    @property
    def groups(self) -> dict[str, slice]:
        """The columns of `Database.matching` that each group has."""
        body, ahead = 3 * (len(self.joints) or 2), 2 * len(self.times)
        edges = pairwise(accumulate((0, body, body, 3, ahead, ahead)))
        return {name: slice(*ends) for name, ends in zip(GROUPS, edges, strict=True)}

    @property
    def columns(self) -> int:
        """How many numbers a frame is matched by."""
        return self.groups[GROUPS[-1]].stop

    def joints_of(self, skeleton: Skeleton) -> list[int]:
        """The numbers of the joints whose positions and velocities are matched."""
        if not self.joints:
            return ((foot_joints(skeleton)[::2] or feature_joints(skeleton)[::-1]) * 2)[:2]
        joints = [skeleton.joint(name) for name in self.joints]
        for place, joint in enumerate(joints):
            if joint in joints[:place]:
                cause = f"the joint '{skeleton.names[joint]}' is among those to match twice."
                raise MotiondbError(f"{cause} Give it once.")
        return joints

    def column_names(self, skeleton: Skeleton) -> list[str]:
        """A name for each column, like "positions.LeftFoot.x" and "path.0.333.z"."""
        joints = [f".{skeleton.names[joint]}" for joint in self.joints_of(skeleton)]
        times = [f".{time:.3g}" for time in self.times]
        parts = zip(GROUPS, (joints, joints, [""], times, times), strict=True)
        return [
            f"{group}{item}.{axis}"
            for group, items in parts
            for item in items
            for axis in ("xz" if items is times else "xyz")
        ]


def checked_weights(weights: Mapping[str, float] | None) -> dict[str, float]:
    if not isinstance(weights, Mapping | None):
        raise MotiondbError("the weights name no groups. Give them like {'path': 2}.")
    checked = {}
    for group, weight in (weights or {}).items():
        if group not in GROUPS:
            remedy = suggestion(str(group), GROUPS)
            raise MotiondbError(f"there is no group of features '{group}'. {remedy}")
        checked[group] = require_number(f"the weight of '{group}'", weight, 0, MOST_WEIGHT)
    return checked


def parse_weights(text: str) -> dict[str, float]:
    """From text like "path=2,facing=1"."""
    weights: dict[str, float] = {}
    for item in "=".join(part.strip() for part in text.split("=")).replace(",", " ").split():
        group, _, value = item.lower().partition("=")
        if group in weights:
            raise MotiondbError(f"the weight of '{group}' is given twice. Give it once.")
        try:
            weights[group] = float(value)
        except ValueError:
            remedy = "Write weights like path=2,facing=1.5."
            raise MotiondbError(f"'{item}' is no group with a weight. {remedy}") from None
    return checked_weights(weights)


def parse_times(text: str) -> list[float]:
    """From text like "0.2,2/3,1"."""
    parts = (item.partition("/") for item in text.replace(",", " ").split())
    try:
        return [float(above) / (float(below) if slash else 1) for above, slash, below in parts]
    except (ValueError, ZeroDivisionError):
        raise MotiondbError(f"'{text}' are no times. Write seconds like 0.2,2/3,1.") from None


def _listed(values: object) -> tuple[object, ...]:
    return (
        tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
    )
