"""Mirror images of motion, on the same skeleton."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion import ground, posture, signals
from motiondb.motion import rotations as rot
from motiondb.motion.joint_names import words
from motiondb.motion.motion import Motion, require_motion
from motiondb.motion.skeleton import OTHER_SIDE, Skeleton, lineage
from motiondb.motion.tagging import mirrored_tag

_FLIP_VECTOR = np.array([-1.0, 1, 1])
_FLIP_QUATERNION = np.array([1.0, -1, -1, 1])
_UNEVEN = np.radians(60)
_SNAP = np.radians(25)  # riggers mirror whole axes, and an estimate this near to that means it


def mirror(motion: Motion) -> Motion:
    """The motion with left and right exchanged, and the world reflected in its X axis."""
    require_motion(motion)
    symmetry, labels, names = Symmetry.of(motion), motion.labels, motion.skeleton.names
    if labels is not None:
        partners = dict(zip(names, (names[joint] for joint in symmetry.partners), strict=True))
        swapped = {partners.get(joint, joint): own for joint, own in labels.contacts.items()}
        labels = replace(
            labels,
            mirrored=~labels.mirrored,
            tags={mirrored_tag(tag): frames for tag, frames in labels.tags.items()},
            contacts={joint: 0 * own for joint, own in labels.contacts.items()} | swapped,
            trajectory=None if labels.trajectory is None else labels.trajectory * [-1, 1, -1],
        )
    return symmetry.apply(motion).with_labels(labels)


@dataclass(frozen=True, eq=False)
class Symmetry:
    """Each joint's partner, and the turn from the partner's reflected frame to its own."""

    partners: Ints
    turns: Floats  # (joints, 4)
    bones: Floats  # (joints, 3), the translations that stay with a joint

    @classmethod
    def of(cls, motion: Motion) -> Symmetry:
        skeleton, partners = motion.skeleton, find_partners(motion.skeleton)
        rest = posture.rest_pose(motion)
        if posture.rest_is_a_body(motion):
            turns = _aligned(_rest_turn(rest, partners), rest, partners)
        else:
            (world,) = posture.t_pose(motion).world_rotations
            guess = rot.multiply(rot.inverse(world[partners] * _FLIP_QUATERNION), world)
            turns = _snapped(_aligned(guess, rest, partners))
        above = ground.above_body(skeleton)
        for joint in set(above) - set(ground.carried_joints(motion)):  # a still root stays still
            world = motion.world_rotations[0, joint]
            turns[joint] = rot.multiply(rot.inverse(world * _FLIP_QUATERNION), world)
        bones = rest.translations[0].copy()
        bones[[*above, ground.body_joint(skeleton)]] = 0
        bones[skeleton.parents < 0] = 0
        return cls(partners, turns, bones)

    def apply(self, motion: Motion) -> Motion:
        parents, partners = motion.skeleton.parents, self.partners
        undo = rot.inverse(np.vstack([self.turns, rot.IDENTITY])[parents])
        flipped = motion.rotations.take(partners, axis=1)
        flipped *= np.tile(_FLIP_QUATERNION, (len(partners), 1))  # long rows multiply sooner
        rotations = rot.multiply(undo, flipped, self.turns)

        def moved(translations: Floats, joints: Ints) -> Floats:
            own = partners[joints]
            shifts = (translations.take(own, axis=1) - self.bones[own]) * _FLIP_VECTOR
            return self.bones[joints] + rot.rotate(undo[joints], shifts)

        moving = np.flatnonzero(signals.varying(motion.translations)[partners])
        first = moved(motion.translations[:1], np.arange(len(partners)))
        translations = first.repeat(len(motion), axis=0)
        translations[:, moving] = moved(motion.translations, moving)
        # A joint on one side only, such as a prop, keeps its own motion.
        alone = (parents >= 0) & (partners[parents] != parents[partners])
        rotations[:, alone] = motion.rotations[:, alone]
        translations[:, alone] = motion.translations[:, alone]
        return replace(motion, rotations=rotations, translations=translations)


def find_partners(skeleton: Skeleton) -> Ints:
    """The joint on the other side of each, or itself: by roles, names, shape or order."""
    partners = np.arange(len(skeleton))

    def pair(one: int, other: int) -> None:
        if partners[one] == one and partners[other] == other:
            partners[[one, other]] = other, one

    for role, joint in skeleton.roles.items():
        if role.startswith("left") and (other := skeleton.having(role.replace("left", "right"))):
            lines = [lineage(skeleton.parents, end)[::-1] for end in (joint, *other)]
            for joints in zip(*lines, strict=False) if len(lines[0]) == len(lines[1]) else ():
                pair(*joints)
    named = {words(name): joint for joint, name in enumerate(skeleton.names)}
    for own, joint in named.items():
        pair(joint, named.get(tuple(OTHER_SIDE.get(word, word) for word in own), joint))
    if (partners == np.arange(len(skeleton))).all():
        for joints in _opposite_branches(skeleton):
            pair(*joints)
    for joint in range(len(skeleton)):
        if partners[joint] > joint:
            sides = (skeleton.children(parent) for parent in (joint, int(partners[joint])))
            left, right = ([child for child in side if partners[child] == child] for side in sides)
            for joints in zip(left, right, strict=True) if len(left) == len(right) else ():
                pair(*joints)
    return partners


def _opposite_branches(skeleton: Skeleton) -> list[tuple[int, int]]:
    """Sibling branches that mirror each other in the zero pose, across the axis that has most."""
    places = skeleton.offsets.copy()
    for joint, parent in enumerate(skeleton.parents):
        places[joint] = places[joint] + places[parent] if parent >= 0 else 0
    sums, counts = places.copy(), np.ones(len(skeleton))
    for joint, parent in reversed(list(enumerate(skeleton.parents))):
        if parent >= 0:
            sums[parent] += sums[joint]
            counts[parent] += counts[joint]
    centres = sums / counts[:, None] - places[skeleton.parents]
    forks = np.flatnonzero(np.bincount(skeleton.parents + 1)[1:] > 1).tolist()
    siblings = [pair for fork in forks for pair in combinations(skeleton.children(fork)[:32], 2)]

    def across(axis: int) -> list[tuple[int, int]]:
        flip = 1 - 2 * np.eye(3)[axis]
        return [
            (a, b)
            for a, b in siblings
            if counts[a] == counts[b]
            and rot.length(centres[a] * flip - centres[b]) < 0.4 * abs(centres[a, axis])
        ]

    return max(map(across, range(3)), key=len)


def _rest_turn(rest: Motion, partners: Ints) -> Floats:
    """For a zero pose that is its own mirror image: one turn serves every joint."""
    apart = rest.world_positions[0] - rest.world_positions[0, partners]
    normal = np.linalg.eigh(apart.T @ apart)[1][:, -1] if apart.any() else posture.LEFT
    if np.abs(normal).max() > np.cos(_SNAP / 2):
        normal = np.eye(3)[np.abs(normal).argmax()]
    return rot.from_matrix(_FLIP_VECTOR[:, None] * (np.eye(3) - 2 * np.outer(normal, normal)))


def _aligned(guess: Floats, rest: Motion, partners: Ints) -> Floats:
    """`guess` corrected so that each bone falls on its partner's, as no captured body is even."""
    parents, bones = rest.skeleton.parents, rot.normalized(rest.translations[0])
    evidence = np.broadcast_to(0.01 * rot.to_matrix(guess), (len(parents), 3, 3)).copy()
    children = np.flatnonzero((parents >= 0) & (partners[parents] == parents[partners]))
    children = np.setdiff1d(
        children, [*ground.above_body(rest.skeleton), ground.body_joint(rest.skeleton)]
    )
    pairs = np.einsum("ja,jb->jab", bones[partners] * _FLIP_VECTOR, bones)
    # Two sides that are far apart are not meant to be alike.
    alike = np.einsum("jab,jab->j", pairs, evidence[parents]) > 0.01 * np.cos(_UNEVEN)
    children = children[alike[children]]
    np.add.at(evidence, parents[children], pairs[children])
    return rot.from_matrix(evidence)


def _snapped(turns: Floats) -> Floats:
    nearest = rot.nearest_square(turns)
    near = rot.angle_between(turns, nearest) < _SNAP
    return np.where(near[:, None], nearest, turns) if near.mean() > 0.8 else turns
