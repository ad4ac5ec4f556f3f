"""Forward kinematics."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from motiondb.kernels import Floats, Ints, dense, lean_kernel
from motiondb.motion.quat import product, quat_at, rotated, vector_at
from motiondb.motion.rotations import IDENTITY, inverse, multiply, rotate


def forward(
    parents: Ints, rotations: Floats, translations: Floats, joints: Sequence[int] | None = None
) -> tuple[Floats, Floats]:
    """World rotations (frames, joints, 4) and positions (frames, joints, 3) from local ones.

    With `joints` they are of those alone, and only what they hang from is worked out.
    """
    return _run(parents, rotations, translations, joints, len(rotations))


def positions(
    parents: Ints, rotations: Floats, translations: Floats, joints: Sequence[int] | None = None
) -> Floats:
    """World positions alone, which is quicker."""
    return _run(parents, rotations, translations, joints, 0)[1]


def local(parents: Ints, turns: Floats, places: Floats) -> tuple[Floats, Floats]:
    """The inverse of `forward`."""
    undo = inverse(np.insert(turns, len(parents), IDENTITY, axis=1))[:, parents]
    origins = np.insert(places, len(parents), 0, axis=1)[:, parents]
    return multiply(undo, turns), rotate(undo, places - origins)


def _run(
    parents: Ints, rotations: Floats, translations: Floats, joints: Sequence[int] | None, turns: int
) -> tuple[Floats, Floats]:
    frames, count = len(rotations), len(parents)
    if rotations.shape != (frames, count, 4) or translations.shape != (frames, count, 3):
        raise ValueError(f"{rotations.shape} and {translations.shape} do not fit {count} joints")
    key = np.asarray(parents, np.int64).tobytes()
    links, given = _route(key, None if joints is None else tuple(joints))
    out = np.empty((turns, len(given), 4)), np.empty((frames, len(given), 3))
    _forward(links, given, dense(rotations), dense(translations), np.empty((count, 7)), *out)
    return out


@lru_cache(maxsize=256)
def _route(parents: bytes, joints: tuple[int, ...] | None) -> tuple[Ints, Ints]:
    """Each joint that is needed beside its parent, from the top; and the joints to give."""
    above = np.frombuffer(parents, np.int64)
    every = np.arange(len(above))
    if (above >= every).any():
        raise ValueError("parents must come before their children")
    given, needed = every if joints is None else every[list(joints)], np.zeros(len(above), bool)
    needed[given] = True
    for joint in every[::-1]:
        if needed[joint] and above[joint] >= 0:
            needed[above[joint]] = True
    return dense(np.column_stack([every, above])[needed], np.int64), dense(given, np.int64)


@lean_kernel
def _forward(
    links: Ints,
    given: Ints,
    rotations: Floats,
    translations: Floats,
    world: Floats,
    turns: Floats,
    places: Floats,
) -> None:
    """`world` is room for one frame."""
    for frame in range(len(rotations)):
        own_turns, own_places = rotations[frame], translations[frame]
        for link in range(len(links)):
            j, parent = links[link, 0], links[link, 1]
            q, v = quat_at(own_turns, j), vector_at(own_places, j)
            if parent >= 0:
                above = quat_at(world, parent)
                q, v = product(above, q), rotated(above, v)
                v = v[0] + world[parent, 4], v[1] + world[parent, 5], v[2] + world[parent, 6]
            world[j, 0], world[j, 1], world[j, 2], world[j, 3] = q
            world[j, 4], world[j, 5], world[j, 6] = v
        for column in range(len(given)):
            j = given[column]
            for axis in range(3):
                places[frame, column, axis] = world[j, 4 + axis]
            if len(turns):
                for axis in range(4):
                    turns[frame, column, axis] = world[j, axis]
