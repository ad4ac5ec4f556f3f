"""The upper lashes, as a curled band with drawn hairs. In millimetres."""

from __future__ import annotations

import numpy as np

from motiondb.formats.model import Texture
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.stage.face import lids
from motiondb.stage.face.curves import MIRROR, by_build, ramp, vectors
from motiondb.stage.face.pieces import Piece, joined
from motiondb.stage.face.sculpt import BALL
from motiondb.stage.face.shell import Shell
from motiondb.stage.triangles import grid_triangles

TEXELS, HAIRS = (256, 32), 34
DROOP = 0.07  # how far they turn down for each millimetre that the lid falls


def lashes(shell: Shell, actions: dict[str, Floats]) -> Piece:
    build, count = shell.sculpt.build, lids.AROUND[shell.level] // 2 + 1
    outer = np.cos(lids.angles(shell.level)[:count])
    length = by_build(build, 2.5, 1.05) * ramp(outer, -1.15, 0.5) * (1 - 0.45 * outer**8)
    uvs = np.column_stack([np.tile((1 + outer) / 2, 3), np.repeat([0, 0.5, 1], count)])

    def grown(edge: Floats, fall: Floats | float) -> Floats:
        lean = vectors(0.2 * ramp(outer, 0, 1), 0.3 - DROOP * fall, 0)
        way = rot.normalized(edge - BALL) * (0.8, 1.2, 0.9) + lean
        roots = edge + vectors(0, 0.08 * fall - 0.25, 0.1 + 0.04 * fall)
        bends = edge + length[:, None] * way
        return np.vstack([roots, bends, bends + 0.7 * length[:, None] * (way + lean * (1, 1.5, 0))])

    pieces = []
    for edge, mirror in zip(shell.lids[:, lids.EDGE, :count], (np.ones(3), MIRROR), strict=True):
        own = shell.places[edge] * mirror
        rest = grown(own, 0.0)
        moves = {
            name: (grown(own + move[edge] * mirror, -move[edge, 1].clip(max=0)) - rest) * mirror
            for name, move in actions.items()
            if move[edge].any()
        }
        colours = np.ones((len(rest), 4))
        pieces.append(Piece(rest * mirror, grid_triangles(3, count), colours, moves, uvs=uvs))
    return joined(pieces)


def lash_texture() -> Texture:
    """White, with hairs in its opacity, which are one mass at the roots and taper to points."""
    width, height = TEXELS
    v, u = (np.indices((height, width)) + 0.5) / np.array([height, width])[:, None, None]
    phase = HAIRS * (u - 0.05 * v**2 * (u - 0.2)) + 0.3 * np.sin(53 * u)
    lengths = 0.88 + 0.12 * np.sin(2.4 * np.floor(phase))
    thickness = 1.55 * (1 - v / lengths)
    opacity = ramp(np.abs(2 * (phase % 1) - 1) - thickness, 0.15, -0.3) * ramp(v, 0.97, 0.8)
    pixels = np.dstack([np.ones((height, width, 3)), opacity])
    return Texture((255 * pixels).round().astype(np.uint8), (False, False))
