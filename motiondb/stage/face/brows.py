"""The brows, as strips with drawn hairs."""

from __future__ import annotations

import numpy as np

from motiondb.formats.model import Texture
from motiondb.stage.face.actions import brow_actions
from motiondb.stage.face.curves import MIRROR, by_build, ramp
from motiondb.stage.face.pieces import Piece, joined
from motiondb.stage.face.shell import Shell
from motiondb.stage.triangles import grid_triangles

ALONG = (15, 8, 5)
LIFT_MM = (0.6, 1.0, 2.0)  # off the sculpt, from which coarser skin strays further
TEXELS, HAIRS = (256, 48), 420


def brows(shell: Shell) -> Piece:
    build, along = shell.sculpt.build, np.linspace(0, 1, ALONG[shell.level])
    down = np.array([[0.0], [0.5], [1.0]])
    arch = np.sin(np.pi * along**1.45) * by_build(build, 4.4, 2.6) - 1.0 * along
    high = by_build(build, 7.0, 10.5) * (1 - 0.72 * ramp(along, 0.4, 1.1))
    x = by_build(build, 11.5, 9.5) + 44 * along + 0 * down
    places = shell.sculpt.from_ahead(x, by_build(build, 18.0, 16.0) + arch + high * (0.5 - down))
    places = places.reshape(-1, 3)
    places += LIFT_MM[shell.level] * shell.sculpt.normals(places)
    uvs = np.stack(np.broadcast_arrays(along, down), axis=-1).reshape(-1, 2)
    triangles, colours = grid_triangles(len(down), len(along)), np.ones((len(places), 4))
    left = Piece(places, triangles, colours, brow_actions(places), uvs=uvs)
    return joined([left, left.mirrored(brow_actions(places * MIRROR))])


def brow_texture() -> Texture:
    """White, with the hairs in its opacity. They stand up by the nose and lie flat further out."""
    from PIL import Image, ImageDraw

    (width, height), random = TEXELS, np.random.default_rng(0)
    image = Image.new("L", (2 * width, 2 * height))
    pen = ImageDraw.Draw(image)
    for along, down, strength in random.uniform((0.02, 0.3, 130), (0.95, 0.88, 255), (HAIRS, 3)):
        lean = float(ramp(along, -0.2, 0.25))
        tip = along + 0.01 + 0.07 * lean, down - 0.4 + lean * (0.55 - 0.42 * down)
        ends = [(2 * width * u, 2 * height * v) for u, v in ((along, down), tip)]
        pen.line(ends, round(strength), 3)
    hairs = np.asarray(image.reduce(2)) / 255
    v, u = np.indices((height, width)) / np.array([height, width])[:, None, None]
    body = ramp(np.abs(v - 0.53), 0.44, 0.2) * ramp(u, 0, 0.2) * ramp(u, 1, 0.85)
    opacity = 1 - (1 - 0.7 * body) * (1 - 0.85 * hairs * ramp(u, -0.03, 0.25) * ramp(u, 1, 0.9))
    pixels = np.dstack([np.ones((height, width, 3)), opacity])
    return Texture((255 * pixels).round().astype(np.uint8), (False, False))
