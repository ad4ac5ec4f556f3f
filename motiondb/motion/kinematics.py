"""Forward kinematics."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats, Ints, dense, kernel
from motiondb.motion.rotations import (
    IDENTITY,
    inverse,
    multiply,
    product,
    quat_at,
    rotate,
    rotated,
    vector_at,
)


def forward(parents: Ints, rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
    """World rotations (frames, joints, 4) and positions (frames, joints, 3) from local ones."""
    turns = np.empty(rotations.shape)
    return turns, _run(parents, rotations, translations, turns)


def positions(parents: Ints, rotations: Floats, translations: Floats) -> Floats:
    """World positions alone, which is quicker."""
    return _run(parents, rotations, translations, np.empty((1, len(parents), 4)))


def local(parents: Ints, turns: Floats, places: Floats) -> tuple[Floats, Floats]:
    """The inverse of `forward`."""
    undo = inverse(np.insert(turns, len(parents), IDENTITY, axis=1))[:, parents]
    origins = np.insert(places, len(parents), 0, axis=1)[:, parents]
    return multiply(undo, turns), rotate(undo, places - origins)


def _run(parents: Ints, rotations: Floats, translations: Floats, turns: Floats) -> Floats:
    shape = len(rotations), len(parents)
    if rotations.shape != (*shape, 4) or translations.shape != (*shape, 3):
        raise ValueError(f"{rotations.shape} and {translations.shape} do not fit {shape[1]} joints")
    if (parents >= np.arange(len(parents))).any():
        raise ValueError("parents must come before their children")
    places = np.empty(translations.shape)
    _forward(dense(parents, np.int64), dense(rotations), dense(translations), turns, places)
    return places


@kernel
def _forward(
    parents: Ints, rotations: Floats, translations: Floats, turns: Floats, places: Floats
) -> None:
    for frame in range(len(rotations)):
        turn, place = turns[min(frame, len(turns) - 1)], places[frame]
        own_turns, own_places = rotations[frame], translations[frame]
        for joint in range(len(parents)):
            q, v, parent = quat_at(own_turns, joint), vector_at(own_places, joint), parents[joint]
            if parent >= 0:
                above = quat_at(turn, parent)
                q, v = product(above, q), rotated(above, v)
                v = v[0] + place[parent, 0], v[1] + place[parent, 1], v[2] + place[parent, 2]
            turn[joint, 0], turn[joint, 1], turn[joint, 2], turn[joint, 3] = q
            place[joint, 0], place[joint, 1], place[joint, 2] = v
