"""From 2D to 3D: a bone of known length that looks shorter points towards the camera, or away."""

from __future__ import annotations

import numpy as np

from motiondb.decode.video.examples import Examples
from motiondb.decode.video.figure import Figure
from motiondb.decode.video.marks import Marks
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

# For an adult, in metres: the error in a bone's seen length between marks, and with an end guessed.
NOISE_METRES, GUESSED_METRES = 0.03, 0.08
EXACT_METRES = 2e-4  # marks are taken as exact if no bone looks more than this too long
TILTS, REFINEMENTS = 9, 5  # each refinement searches a quarter of the range before
LEAST_TILT = 0.02  # radians by which a bone obeys `nearer`, even if it looks its full length


def filled(marks: Marks, expected: Floats, figure: Figure, examples: Examples) -> Floats:
    """(frames, joints, 2): the marks, with a missing or unsure one drawn to where it is `expected`
    from its neighbours. Bones are springs, and short ones are stiffer."""
    links = figure.bones(np.eye(len(figure)))
    stiffness = 1 / (examples.lengths / examples.size + 0.05) / 4
    springs = links.T @ (stiffness[:, None] * links)
    pulls = 4 * marks.confidence / (1 + 1e-7 - marks.confidence) + 1e-9
    out = np.empty(marks.points.shape)
    for some in np.array_split(np.arange(len(marks)), len(marks) // 2000 + 1):
        matrices = springs + pulls[some, :, None] * np.eye(len(figure))
        misses = pulls[some, :, None] * (marks.points - expected[..., :2])[some]
        out[some] = expected[some, :, :2] + np.linalg.solve(matrices, misses)
    return out


def are_exact(marks: Marks, figure: Figure, examples: Examples) -> bool:
    """Whether the marks, in metres, could be this very skeleton's with no error."""
    both = np.minimum(marks.confidence, marks.confidence[:, figure.bases]) > 0
    excess = rot.length(figure.bones(marks.points)) - examples.lengths - 4 * examples.stretches
    return bool((excess[both] < EXACT_METRES * examples.size).all())


def lifted(
    marks: Marks,
    expected: Floats,
    doubts: Floats,
    figure: Figure,
    examples: Examples,
    *,
    exact: bool,
) -> tuple[Floats, Floats]:
    """The bones (frames, joints, 3) in the camera's axes, and the sign of each one's depth.

    Near the picture's plane a bone's length says little of its tilt, as 5% shorter is 18 degrees.
    So the tilt is the likeliest given both that length and the depth of the `expected` bone.
    """
    flat = figure.bones(filled(marks, figure.chained(expected), figure, examples))
    seen, lengths = rot.length(flat), examples.lengths
    signs = np.where(marks.nearer != 0, marks.nearer, np.where(expected[..., 2] < 0, -1.0, 1.0))
    sure = np.minimum(marks.confidence, marks.confidence[:, figure.bases])
    noise = (1e-6 if exact else NOISE_METRES / figure.trust) + GUESSED_METRES * (1 - sure)
    noise = np.hypot(noise * examples.size, examples.stretches)[..., None]
    # A bone that the user turns round keeps its tilt.
    depth = np.abs(expected[..., 2, None])
    tilts, reach = np.full(seen.shape, np.pi / 4), np.pi / 4
    for _ in range(REFINEMENTS):
        tried = np.clip(tilts[..., None] + np.linspace(-reach, reach, TILTS), 0, np.pi / 2)
        costs = ((lengths[:, None] * np.cos(tried) - seen[..., None]) / noise) ** 2
        costs += ((lengths[:, None] * np.sin(tried) - depth) / doubts[..., None]) ** 2
        tilts = np.take_along_axis(tried, costs.argmin(axis=-1)[..., None], axis=-1)[..., 0]
        reach *= 2 / (TILTS - 1)
    tilts = np.maximum(tilts, LEAST_TILT * (marks.nearer != 0) * (not exact))
    across = flat * (np.cos(tilts) / np.maximum(seen, 1e-12))[..., None]
    bones = lengths[:, None] * np.dstack([across, signs * np.sin(tilts)])
    return bones, signs * (figure.parents >= 0)
