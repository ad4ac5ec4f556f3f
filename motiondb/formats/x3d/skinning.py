"""The pose in which a humanoid rests, and how its skin's points go with its joints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motiondb.formats.x3d.elements import Element, moved
from motiondb.formats.x3d.scene import Humanoid
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

INFLUENCES = 4  # joints for each point, which is all that most engines read
_BINDING = "jointBindingPositions", "jointBindingRotations", "jointBindingScales"


class Weights(NamedTuple):
    """Each (points, INFLUENCES), the heaviest first. A point's shares sum to 1, or are all 0."""

    joints: Ints
    shares: Floats

    @classmethod
    def none(cls, count: int) -> Weights:
        return cls(np.zeros((count, INFLUENCES), np.int64), np.zeros((count, INFLUENCES)))

    def at(self, points: Ints | None) -> Weights:
        return Weights(self.joints[points], self.shares[points])


def read_weights(humanoid: Humanoid, count: int) -> Weights:
    keys, shares, total = [], [], len(humanoid.joints)
    for joint, (element, *_) in enumerate(humanoid.joints):
        points, own = element.integers("skinCoordIndex"), element.rows("skinCoordWeight", 1)[:, 0]
        points = points if count else points[:0]  # left over in a body of rigid parts
        if (lacking := len(points) - len(own)) > 0 and (points[len(own) :] != -1).any():
            element.warn(f"has {len(own)} weights for {len(points)} points. The rest are given 1.")
        own = np.concatenate([own, np.ones(max(lacking, 0))])[: len(points)]
        kept = (own > 0) & (points != -1)
        keys.append(element.require_below("skinCoordIndex", points[kept], count) * total + joint)
        shares.append(own[kept])
    pairs, which = np.unique(np.concatenate(keys), return_inverse=True)
    summed = np.bincount(which, np.concatenate(shares), len(pairs))
    order = np.lexsort((-summed, pairs // total))
    points, joints = np.divmod(pairs[order], total)
    ranks = np.arange(len(points)) - np.searchsorted(points, points)
    weights, kept = Weights.none(count), ranks < INFLUENCES
    weights.joints[points[kept], ranks[kept]] = joints[kept]
    weights.shares[points[kept], ranks[kept]] = summed[order][kept]
    sums = weights.shares.sum(axis=1, keepdims=True)
    return weights._replace(shares=weights.shares / np.where(sums > 0, sums, 1))


def filled(weights: Weights, points: Floats) -> Weights:
    """A point that no joint moves would be left behind, so it goes with the nearest that is."""
    if not (loose := weights.shares[:, 0] == 0).any():
        return weights
    from scipy.spatial import KDTree

    like, tied = np.arange(len(points)), np.flatnonzero(~loose)
    like[loose] = tied[KDTree(points[tied]).query(points[loose])[1]]
    return weights.at(like)


def rest_frames(humanoid: Humanoid, points: Floats, weights: Weights) -> tuple[Floats, Floats]:
    """Into the humanoid's frame at rest, (joints, 4, 4): from each joint's, and from the skin's.

    A joint's `rotation` is mostly a pose that the file was saved in, and that is undone.
    """
    joints = humanoid.joints
    undone = _inverse_binding(humanoid, points, weights)
    turns: list[Floats | None] = [np.eye(3)] * len(joints)
    if undone is not None:
        turns, tied = [None] * len(joints), set(weights.joints[weights.shares > 0].tolist())
        for joint, (_, parent, between) in enumerate(joints):
            if {joint, parent} <= tied:  # exporters give the others any binding
                local = np.linalg.pinv(undone[joint] @ np.linalg.pinv(undone[parent]) @ between)
                if np.linalg.det(local) > 0 and _is_unmirrored(joints[joint].element):
                    turns[joint] = rot.to_matrix(rot.from_matrix(_unscaled(local[:3, :3])))
    elif not weights.shares.any() and _is_laid_out_by_translation(humanoid):
        turns = [None] * len(joints)
    local_matrices = [one.element.matrix(turn) for one, turn in zip(joints, turns, strict=True)]
    frames = _chained(humanoid, local_matrices)
    return frames, frames if undone is None else frames @ undone


def centres(humanoid: Humanoid) -> Floats:
    return np.array([joint.element.lengths("center") for joint in humanoid.joints])


def _is_unmirrored(element: Element) -> bool:
    return bool(element.vector("scale", (1, 1, 1)).min() > 0)


def _unscaled(matrix: Floats) -> Floats:
    return rot.normalized(matrix.T).T


def _is_laid_out_by_translation(humanoid: Humanoid) -> bool:
    """Such a rig gives each joint axes of its own, so its rotations are a part of its shape."""
    shifted = sum(joint.element.lengths("translation").any() for joint in humanoid.joints)
    return bool(shifted > centres(humanoid).any(axis=1).sum())


def _chained(humanoid: Humanoid, local_matrices: Sequence[Floats]) -> Floats:
    frames = np.tile(np.eye(4), (len(humanoid.joints) + 1, 1, 1))  # the last is the humanoid's
    for joint, (_, parent, between) in enumerate(humanoid.joints):
        frames[joint] = frames[parent] @ between @ local_matrices[joint]
    return frames[:-1]


def _inverse_binding(humanoid: Humanoid, points: Floats, weights: Weights) -> Floats | None:
    """From the skin's frame into each joint's, if the binding fields say anything.

    The standard has them as each joint's own transform in the binding pose, and X_ITE writes
    inverse bind matrices there. The reading that puts the joints nearer to their points is taken.
    """
    top, count = humanoid.element, len(humanoid.joints)
    given = top.points(_BINDING[0]), top.turns(top.rows(_BINDING[1], 4)), top.rows(_BINDING[2], 3)
    if not weights.shares.any() or not any(map(len, given)):
        return None
    numbers = {joint.element: number for number, joint in enumerate(humanoid.joints)}
    listed = [child for name, child in top.children if name == "joints"] or list(numbers)
    shifts, turns, scales = parts = (
        np.zeros((count, 3)),
        np.tile(np.eye(3), (count, 1, 1)),
        np.ones((count, 3)),
    )
    for name, values, part in zip(_BINDING, given, parts, strict=True):
        if len(values) not in (0, 1, len(listed)):
            raise top.error(f"has {len(values)} {name} for {len(listed)} joints")
        for at, element in enumerate(listed if len(values) else ()):
            if element in numbers:
                part[numbers[element]] = values[at % len(values)]
    direct = np.tile(np.eye(4), (count, 1, 1))
    direct[:, :3, :3], direct[:, :3, 3] = turns * scales[:, None], shifts
    if np.allclose(direct, np.eye(4)):
        return None
    own = zip(humanoid.joints, turns, shifts, scales, strict=True)
    posed = _chained(humanoid, [joint.element.matrix(*values) for joint, *values in own])

    def distance(undone: Floats) -> float:
        places = moved(np.linalg.pinv(undone), centres(humanoid))
        return float(rot.length(points - places[weights.joints[:, 0]]) @ weights.shares[:, 0])

    return min(np.linalg.pinv(posed), direct, key=distance)
