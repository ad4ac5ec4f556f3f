"""What is behind the lips: teeth, gums, a tongue and the dark around them. In millimetres."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.face import lips
from motiondb.stage.face.actions import jaw_drop
from motiondb.stage.face.curves import MIRROR, ramp, vectors
from motiondb.stage.face.pieces import Piece, joined, shaded
from motiondb.stage.face.shell import Shell
from motiondb.stage.triangles import grid_triangles

ENAMEL, GUM, TONGUE, DARK = (
    (1.0, 0.93, 0.8),
    (0.5, 0.14, 0.15),
    (0.6, 0.11, 0.1),
    (0.035, 0.006, 0.008),
)
TEETH_MM = np.array([8.0, 6.5, 6.5, 6.5, 7.5, 9.5])  # the upper ones' widths, from the middle
FRONT_Z, ARCH_X, ARCH_Z = 18.4, 25.5, 31.0
BITE_Y, TOOTH_MM = lips.LINE_Y - 2.0, 9.0
HIDDEN_MM = (0, 2.2, -1)  # rounded lips shade the upper teeth, and this stands in for that
TUCKED_MM = (0, 0, -3)  # the lower teeth make way for a lip that is bitten
TONGUE_CENTRE, TONGUE_RADII = np.array([0, lips.LINE_Y - 5.5, -9]), np.array([16, 5.5, 21])
_ACROSS = ((0, 0.14, 0.5, 0.86, 1), (0, 1), (0, 1))  # of a tooth, by level


def teeth_and_tongue(level: int) -> Piece:
    return joined([*_arch(level, upper=True), *_arch(level, upper=False), _tongue(level)])


def _arch(level: int, *, upper: bool) -> list[Piece]:
    across, widths = np.array(_ACROSS[level]), TEETH_MM * (1 if upper else 0.8)
    along = ((np.cumsum(widths) - widths)[:, None] + widths[:, None] * across).ravel()
    side = np.tile(np.abs(2 * across - 1) ** 4, len(widths)) * (level == 0)
    turn, inset = along / ARCH_X, (0 if upper else 1.8) + 0.25 * side
    x, z = (ARCH_X - inset) * np.sin(turn), FRONT_Z - ARCH_Z + (ARCH_Z - inset) * np.cos(turn)
    rows = np.array(
        [
            0.5 * side,
            1.6 + 0 * side,
            TOOTH_MM - 1.8 * side,
            TOOTH_MM + 0.3 - 1.8 * side,
            15 + 0 * side,
        ]
    )
    y = BITE_Y + 0.002 * along**2 + (rows if upper else 1.0 - rows)
    places = vectors(x, y, z - np.array([[0.5], [0], [0.5], [0.4], [2.5]])).reshape(-1, 3)
    light = (1 - 0.16 * side) * (0.12 + 0.88 * ramp(along, 42, 8)) * (1 if upper else 0.8)
    colours = np.vstack([shaded(colour, light) for colour in (ENAMEL,) * 3 + (GUM,) * 2])
    triangles = grid_triangles(len(rows), len(along))
    actions = {"jaw": jaw_drop(places), "lower_in": 0 * places + TUCKED_MM}
    if upper:
        actions = {"hide_teeth": 0 * places + HIDDEN_MM}
    left = Piece(
        places,
        triangles[:, ::-1] if upper else triangles,
        colours,
        actions,
    )
    return [left, left.mirrored({name: own * MIRROR for name, own in left.actions.items()})]


def _tongue(level: int) -> Piece:
    rows, around = ((8, 12), (5, 8), (4, 4))[level]
    polar = np.linspace(1e-3, 2.4, rows)[:, None]
    turns = np.arange(around) * 2 * np.pi / around
    ways = vectors(
        np.sin(polar) ** 0.8 * np.cos(turns), np.sin(polar) * np.sin(turns), np.cos(polar)
    )
    ways = ways.reshape(-1, 3)
    places, tip = TONGUE_CENTRE + TONGUE_RADII * ways, ramp(ways[:, 2:], -0.2, 1)
    actions = {
        "jaw": 0.9 * jaw_drop(places),
        "tongue_out": tip * vectors(-0.2 * places[:, 0], 6.0 - 1.2 * ways[:, 1], 15),
        "tongue_up": tip * (0, 8.5, 4),
        "tongue_low": tip * (0, 0, -6) + (0, -5, 0),
        "tongue_back": tip * (0, -1, -6) + (1 - tip) * (0, 4, 0),
    }
    colours = shaded(TONGUE, 0.1 + 0.9 * ramp(ways[:, 2], -0.4, 1))
    return Piece(places, grid_triangles(rows, around, closed=True), colours, actions)


def cavity(shell: Shell, actions: dict[str, Floats]) -> Piece:
    """A bag that hangs from the lips' inmost loop, and is seen from within."""
    rim = np.concatenate([shell.lips[0, 0], shell.lips[1, 0, -2:0:-1]])
    turns = np.linspace(-np.pi / 2, 1.5 * np.pi, len(rim), endpoint=False)
    sizes = np.array([(0, 0, -42), (29, 17, -20)])[..., None]
    bag = vectors(
        sizes[:, 0] * np.cos(turns), lips.LINE_Y + sizes[:, 1] * np.sin(turns), sizes[:, 2]
    )
    bag = bag.reshape(-1, 3)
    moves = {
        name: np.vstack([0 * bag, own[rim]]) for name, own in actions.items() if own[rim].any()
    }
    moves["jaw"][: len(bag)] = jaw_drop(bag) * ramp(bag[:, 1:2] - lips.LINE_Y, 8, -8)
    colours = shaded(DARK, np.repeat([0.3, 0.6, 1.3], len(rim)))
    places = np.vstack([bag, shell.places[rim]])
    return Piece(places, grid_triangles(3, len(rim), closed=True), colours, moves)
