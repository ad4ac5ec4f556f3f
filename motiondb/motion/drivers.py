"""For retargeting: which joint of one rig drives each joint of another."""

from __future__ import annotations

from itertools import groupby, pairwise

from motiondb.errors import MotiondbError
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.joint_names import words
from motiondb.motion.skeleton import SIDES, Skeleton, lineage

_CHAINS = (("pelvis", "chest"), ("chest", "head"), *(("chest", f"{s}_shoulder") for s in SIDES))
_FINGERS = {
    **{finger: finger for finger in ("thumb", "index", "middle", "ring", "pinky")},
    "mid": "middle",
    "little": "pinky",
    "small": "pinky",
}
_NUMBERED = {"1": "thumb", "2": "index", "3": "middle", "4": "ring", "5": "pinky"}  # as in anatomy
_NOT_PHALANGES = {"metacarpal", "carpal", "in", "nub", "end"}
VERTEBRAE = 3  # this many joints in a row with one driver would bend at the first alone


def find_drivers(source: Skeleton, target: Skeleton) -> dict[int, int]:
    """Later rules overrule earlier ones: like names, fingers, chains, roles, and the rig file."""
    shared = source.roles.keys() & target.roles.keys()
    if not source.same_joints(target) and ("pelvis" not in shared or len(shared) < 3):
        raise MotiondbError(
            "its skeleton has too few roles in common with the one it must go onto. "
            "Name them in a file given to --rig, or leave this clip out."
        )
    # One name means different parts of the body in different rigs, so roles are not matched by it.
    named = {
        words(name): j for j, name in enumerate(source.names) if j not in source.roles.values()
    }
    drivers = {j: named[words(name)] for j, name in enumerate(target.names) if words(name) in named}
    fingers = _fingers(source)
    drivers |= {joint: fingers[key] for key, joint in _fingers(target).items() if key in fingers}
    for ends in _CHAINS:
        if shared >= set(ends):
            own, others = (_between(skeleton, *ends) for skeleton in (target, source))
            for index, joint in enumerate(own if others else ()):
                drivers[joint] = others[int((index + 0.5) / len(own) * len(others))]
    chained = {"spine", "neck"} if shared >= {"chest", "head"} else set()
    drivers |= {target.roles[role]: source.roles[role] for role in shared - chained}
    for side in SIDES:
        if {f"{side}_elbow", f"{side}_wrist"} <= shared:
            drivers |= dict.fromkeys(_palms(target, side), source.roles[f"{side}_wrist"])
    drivers[ground.body_joint(target)] = ground.body_joint(source)
    for follower, leader in dict([*source.follow, *target.follow]).items():
        # A rule about joints that these two rigs lack is meant for another pair.
        if (
            follower in target.names
            and (driver := _leader(leader, source, target, drivers)) is not None
        ):
            drivers[target.joint(follower)] = driver
    return {
        joint: driver for joint, driver in drivers.items() if joint not in ground.above_body(target)
    }


def find_blends(target: Skeleton, drivers: dict[int, int]) -> dict[int, tuple[int, int, float]]:
    """For each joint of a finely divided back or neck: two drivers, and the second's share.

    Each driver holds at the middle of its joints, and the bend is spread between the middles.
    """
    blends = {}
    for ends in (ends for ends in _CHAINS[:2] if len(target.having(*ends)) == 2):
        chain = [target.roles[ends[0]], *_between(target, *ends), target.roles[ends[1]]]
        if not drivers.keys() >= set(chain):
            continue
        runs = [list(run) for _, run in groupby(chain[1:-1], drivers.get)]
        if max(map(len, runs), default=0) < VERTEBRAE:
            continue
        knots = [0, *(chain.index(run[len(run) // 2]) for run in runs), len(chain) - 1]
        for low, high in pairwise(knots):
            for at in range(low + 1, high):
                share = (at - low) / (high - low)
                blends[chain[at]] = drivers[chain[low]], drivers[chain[high]], share
    return blends


def _leader(name: str, source: Skeleton, target: Skeleton, drivers: dict[int, int]) -> int | None:
    if name in source.roles or name in source.names:
        return source.joint(name)
    return drivers.get(target.joint(name)) if name in target.names else None


def _palms(skeleton: Skeleton, side: str) -> list[int]:
    """Where a hand has no bone of its own: all that begins at the end of the forearm."""
    wrist = skeleton.roles[f"{side}_wrist"]
    if "palm" not in words(skeleton.names[wrist]):
        return []
    apart = rot.length(skeleton.offsets - skeleton.offsets[wrist])
    beside = skeleton.children(int(skeleton.parents[wrist]))
    return [joint for joint in beside if apart[joint] < 0.25 * rot.length(skeleton.offsets[wrist])]


def _between(skeleton: Skeleton, upper: str, lower: str) -> list[int]:
    above = lineage(skeleton.parents, skeleton.roles[upper])
    return [j for j in lineage(skeleton.parents, skeleton.roles[lower])[:-1] if j not in above]


def _fingers(skeleton: Skeleton) -> dict[tuple[str, str, int], int]:
    """Each finger's joints, by side, finger and place from the palm."""
    found: dict[tuple[str, str, int], int] = {}
    wrists = {joint: side for side in SIDES for joint in skeleton.having(f"{side}_wrist")}
    for joint, name in enumerate(skeleton.names):
        if finger := _finger(words(name)):
            for side in (wrists[j] for j in lineage(skeleton.parents, joint) if j in wrists):
                found[side, finger, sum(key[:2] == (side, finger) for key in found)] = joint
    return found


def _finger(name: tuple[str, ...]) -> str | None:
    """Which finger a joint bends, if any."""
    if any(word.endswith("phalangeal") for word in name) or name[-2:] == ("carpometacarpal", "1"):
        return _NUMBERED.get(name[-1])
    finger = next((_FINGERS[word] for word in name if word in _FINGERS), None)
    return None if _NOT_PHALANGES & set(name) else finger
