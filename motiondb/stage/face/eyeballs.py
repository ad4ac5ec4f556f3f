"""The eyeballs with their irises, the shade that the lids leave on them, and their catchlights."""

from __future__ import annotations

import numpy as np

from motiondb.formats.colours import linear, named_colour, srgb
from motiondb.formats.model import Texture
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.stage.face import lids
from motiondb.stage.face.curves import MIRROR, ramp, vectors
from motiondb.stage.face.names import LOOK_DEGREES
from motiondb.stage.face.pieces import Piece, joined, shaded
from motiondb.stage.face.sculpt import BALL, BALL_RADIUS
from motiondb.stage.face.shell import Shell
from motiondb.stage.triangles import grid_triangles

IRIS_MM, PUPIL_MM = 6.7, 2.8  # radii
SCLERA, SCLERA_EDGE = np.array([0.84, 0.82, 0.8]), np.array([0.8, 0.64, 0.61])
TEXELS = 192
RINGS = ((0, 11, 22, 34, 47, 61, 78, 100), (0, 20, 42, 68, 100), (0, 30, 62, 100))  # in degrees
AROUND = (20, 12, 8)
CATCHLIGHT, CATCHLIGHT_MM = (-2.3, 2.0), 1.05  # on the side of the usual key light
_AXES = {"up": (-1, 0, 0), "down": (1, 0, 0), "in": (0, -1, 0), "out": (0, 1, 0)}


def eyeballs(level: int) -> Piece:
    polar = np.radians(RINGS[level])[:, None] + 1e-4
    turns = np.arange(AROUND[level]) * 2 * np.pi / AROUND[level]
    ways = vectors(np.sin(polar) * np.cos(turns), np.sin(polar) * np.sin(turns), np.cos(polar))
    spokes = BALL_RADIUS * ways.reshape(-1, 3)
    moves = {
        name: rot.rotate(rot.about(axis, np.radians(LOOK_DEGREES)), spokes) - spokes
        for name, axis in _AXES.items()
    }
    left = Piece(
        BALL + spokes,
        grid_triangles(len(polar), len(turns), closed=True),
        np.ones((len(spokes), 4)),
        {f"{name}Left": own for name, own in moves.items()},
        uvs=0.5 + spokes[:, :2] * (0.5, -0.5) / BALL_RADIUS,
    )
    return joined([left, left.mirrored({f"{n}Right": own * MIRROR for n, own in moves.items()})])


def eye_texture(colour: str) -> Texture:
    """The eyeball from ahead."""
    y, x = (0.5 - (np.indices((TEXELS, TEXELS)) + 0.5) / TEXELS) * 2 * BALL_RADIUS
    radius, turn = np.hypot(x, y), np.arctan2(y, x)
    waves = np.array([13, 19, 29, 37, 47])
    fibres = np.sin(turn[..., None] * waves + waves**2 + 0.3 * radius[..., None]).mean(axis=-1)
    light = (1 + 0.6 * fibres) * (1.05 - 0.45 * y / IRIS_MM)  # the cornea lights its lower part
    light *= 1 - 0.85 * ramp(radius, IRIS_MM - 1.5, IRIS_MM - 0.1)
    collar = ramp(radius + 0.8 * fibres, PUPIL_MM + 1.7, PUPIL_MM)[..., None]
    iris = linear(named_colour(colour)) * light[..., None] * (1 + collar * (0.15, -0.25, -0.55))
    iris *= 0.02 + 0.98 * ramp(radius, PUPIL_MM - 0.2, PUPIL_MM + 0.2)[..., None]
    white = SCLERA + ramp(radius, 10, BALL_RADIUS)[..., None] * (SCLERA_EDGE - SCLERA)
    seen = iris + ramp(radius, IRIS_MM - 0.15, IRIS_MM + 0.35)[..., None] * (white - iris)
    pixels = np.dstack([srgb(seen.clip(0, 1)), np.ones_like(radius)])
    return Texture((255 * pixels).round().astype(np.uint8), (False, False))


def lid_shade(shell: Shell, actions: dict[str, Floats]) -> Piece:
    """A film between the lids, which is dark along them. It stays put as the eye turns."""
    count = lids.AROUND[shell.level]
    columns = np.arange(count // 2 + 1)
    edges = shell.lids[:, lids.EDGE]
    upper, lower = edges[:, columns[::-1]], edges[:, -columns[::-1]]
    shares, dark = np.array([[-0.03, 0.16, 0.42, 0.8, 1.03], [1, 0.7, 0.05, 0, 0.45]])[..., None]
    corners = np.abs(np.cos(lids.angles(shell.level)[columns])) ** 5

    def film(places: Floats, side: int) -> Floats:
        own = places[upper[side]] + shares[..., None] * (places[lower[side]] - places[upper[side]])
        mirror = MIRROR if side else np.ones(3)
        x, y, _ = (own * mirror).reshape(-1, 3).T
        return lids.on_ball(x, y, BALL_RADIUS + 0.45) * mirror

    colours = np.zeros((len(shares) * len(columns), 4))
    colours[:, :3], colours[:, 3] = (0.03, 0.012, 0.01), np.maximum(dark, 0.6 * corners).ravel()
    triangles, pieces = grid_triangles(len(shares), len(columns)), []
    for side, own in enumerate((triangles, triangles[:, ::-1])):
        rest = film(shell.places, side)
        moves = {
            name: (film(shell.places + 0.5 * move, side) - rest) / 0.5
            for name, move in actions.items()
            if move[edges[side]].any()
        }
        pieces.append(Piece(rest, own, colours, moves))
    return joined(pieces)


def catchlights() -> Piece:
    turns = np.arange(10) * 2 * np.pi / 10
    radii, pieces = np.array([[1e-3], [CATCHLIGHT_MM]]), []
    for side in (1, -1):
        x = BALL[0] + CATCHLIGHT[0] + radii * np.cos(turns)
        places = lids.on_ball(x, CATCHLIGHT[1] + radii * np.sin(turns), BALL_RADIUS + 0.6)
        places[..., 0] += (side - 1) * BALL[0]
        triangles = grid_triangles(2, len(turns), closed=True)
        pieces.append(Piece(places.reshape(-1, 3), triangles, shaded((1, 1, 1), np.ones(x.shape))))
    return joined(pieces)
