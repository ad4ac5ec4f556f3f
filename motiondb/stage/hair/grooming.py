"""Groom: every strand of a style at rest, gathered into locks and clear of the head."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion.rotations import length, normalized
from motiondb.stage.hair import combing, scalp
from motiondb.stage.hair.styles import Hair

DRAWN = 640  # strands in a close-up, however many guides there are
LOCKS = 70
GATHERING = {"short": 0.3, "bob": 0.25, "long": 0.4, "ponytail": 0.3, "curly": 0.75}  # at the tips


@dataclass(frozen=True, eq=False)
class Groom(combing.Combed):
    """In head space. The first `guides` strands are simulated, and each follows one of `leaders`.

    `locks` number the strands that keep together.
    """

    style: str
    guides: int
    leaders: Ints
    locks: Ints


def groom_of(hair: Hair) -> Groom:
    return _groom(hair.style, hair.metres, int(hair.strands))


@lru_cache(maxsize=16)
def _groom(style: str, metres: float, guides: int) -> Groom:
    random = np.random.default_rng(0)
    roots = combing.roots_of(style, max(guides, DRAWN), random)
    if style == "ponytail":
        combed = combing.tied(metres, roots, combing.ON_SCALP + 8, random)
    else:
        combed = combing.loose(style, metres, roots, int(np.clip(5 + 24 * metres, 6, 13)), random)
    points, fixed = combed.points.copy(), combed.fixed
    locks = _nearest(points, LOCKS)
    ease = 0.5 if style == "curly" else 1.2
    pull = GATHERING[style] * np.linspace(0, 1, points.shape[1] - fixed + 1)[1:, None] ** ease
    gaps = (points[locks] - points)[:, fixed:]
    ways = normalized(np.diff(points, axis=1))[:, fixed - 1 :]
    points[:, fixed:] += pull * (gaps - ways * (gaps * ways).sum(axis=-1, keepdims=True))
    _clear(points)
    leaders = _nearest(points, guides)
    return Groom(points, combed.normals, combed.layers, fixed, style, guides, leaders, locks)


def _nearest(points: Floats, first: int) -> Ints:
    """For each strand, the one of the `first` that runs nearest to it."""
    from scipy.spatial import KDTree

    flat = points.reshape(len(points), -1)
    found: Ints = KDTree(flat[:first]).query(flat)[1]
    return found


def _clear(points: Floats) -> None:
    """Lift the points until the straight segments between them are clear of the head too."""
    shell = scalp.drape()
    for at in range(1, points.shape[1]):
        for share in (1.0, 0.75, 0.5, 0.25) if at > 1 else (1.0,):
            between = points[:, at - 1] + share * (points[:, at] - points[:, at - 1])
            lack = np.maximum(combing.CLEAR_METRES - shell.height(between), 0)
            offsets = points[:, at] - scalp.CENTRE
            points[:, at] += offsets * (lack / max(share, 0.5) / length(offsets))[:, None]
