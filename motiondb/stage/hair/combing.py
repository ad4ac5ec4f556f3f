"""Where each strand of a style grows from, and the path along which it is combed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.rotations import dot, length, normalized
from motiondb.stage.hair import scalp
from motiondb.stage.hair.scalp import CENTRE

PARTINGS = {"short": 0.03, "bob": 0.018, "long": 0.006, "curly": -0.02}  # metres to the left
CROWN_Z = -0.125  # where a parting ends
TIE_WAY = normalized(np.array([0.0, 0.5, -1.0]))
TIE_RADIUS = 0.011
ON_SCALP = 7  # points of a ponytail's strand up to its tie
CLEAR_METRES = 0.003  # the least room between a combed strand and the head
_STEP = 0.004
_DOWN, _BACK = np.array([0.0, -1, 0]), np.array([0.0, 0, -1])


@dataclass(frozen=True, eq=False)
class Combed:
    """`points` and `normals` are (strands, points, 3). The first `fixed` go with the head.

    `layers` are from 0 for a strand that lies under all others to 1 for one on top.
    """

    points: Floats
    normals: Floats
    layers: Floats
    fixed: int


def roots_of(style: str, count: int, random: np.random.Generator) -> Floats:
    """Any first few are spread evenly, but more closely where roots show than where they do not."""
    ways = normalized(random.normal(size=(9 * count, 3)))
    places = scalp.skin().at(ways)
    places = places[places[:, 1] > scalp.hairline(scalp.around(places))]
    inside = scalp.above_hairline(places)
    kept = inside > 0.003
    if style in ("short", "ponytail"):  # the ears are bare, and the cap alone makes the sideburns
        kept &= _over_ear(places) < 0.004
        kept &= (places[:, 1] > 0.014) | (places[:, 2] < CENTRE[2])
    places, inside = places[kept], inside[kept]
    ahead = np.interp(places[:, 2], [-0.11, -0.05], [0.25, 1])
    if style == "ponytail":
        crowding = 1 + 2.5 * np.exp(-inside / 0.012)
    else:
        parted = length(places - _on_parting(places, style))
        hidden = 0 if style == "short" else 1
        crowding = 1 + (0.8 + 1.6 * hidden) * np.exp(-parted / 0.014) * (places[:, 1] > 0.03)
        crowding += (0.5 + 0.7 * hidden) * ahead * np.exp(-inside / 0.01)
    chosen, gaps, own = [0], np.full(len(places), np.inf), places.T.copy()
    for _ in range(count - 1):
        gaps = np.minimum(gaps, ((own - own[:, chosen[-1], None]) ** 2).sum(axis=0))
        chosen.append(int((gaps * crowding**2).argmax()))
    return places[chosen]


def _over_ear(places: Floats) -> Floats:
    """By how much hair would be held off the skin there."""
    return scalp.skin().height(places) - scalp.drape().height(places)


def tie_place() -> Floats:
    return scalp.drape().at(TIE_WAY[None], 0.017)[0]


def _on_parting(places: Floats, style: str) -> Floats:
    """The nearest places on the parting, which runs from the forehead back to the crown."""
    z = np.maximum(places[:, 2], CROWN_Z)
    x = PARTINGS[style] * np.interp(z, [CROWN_Z, -0.04], [0.4, 1])
    y = 0.022 + 0.092 * np.sqrt(np.maximum(1 - (x / 0.076) ** 2 - ((z + 0.074) / 0.098) ** 2, 0))
    return np.column_stack([x, y, z])


def loose(
    style: str, metres: float, roots: Floats, points: int, random: np.random.Generator
) -> Combed:
    """Away from the parting and clear of the face, over the skull, and then straight down."""
    count, shell, short = len(roots), scalp.drape(), style == "short"
    parted = roots - _on_parting(roots, style)
    layers = np.exp(-length(parted) / 0.07) * random.uniform(0.7, 1, count)
    body = {"short": 0.012, "curly": 0.021}.get(style, 0.014) * min(1, metres / 0.07)
    heights = CLEAR_METRES + body * layers**0.8
    away = normalized(parted * [1, 0, 1] * np.where(roots[:, 2:] > CROWN_Z, [1, 0, 0], 1))
    stray = random.normal(size=(count, 3)) * (0.08 if short else 0.03)
    sides, path, place = np.sign(away[:, 0]), [roots], roots
    for step in range(1, int(1.2 * metres / _STEP) + 3):
        gone, (x, y, z), normals = step * _STEP, place.T, shell.normals(place)
        way = away * np.interp(y, [0.02, 0.1], [0, 1])[:, None] + stray * (y > 0)[:, None]
        way = way + _DOWN * np.interp(z, [-0.06, -0.015], [1, 0.7])[:, None]
        # The nearer to the face a strand comes, the more it is swept aside.
        facing = np.interp(z, [-0.058, -0.026], [0, 1]) * np.interp(y, [-0.02, 0.03], [0, 1])
        way[:, 0] += sides * facing * 1.3 * (abs(x) < 0.07)
        way += _BACK * (facing * np.interp(y, [0.045, 0.085], [0.95, 0.1]))[:, None]
        way += _BACK * (0.55 * short)
        lying = np.full(count, True) if short else y > 0.015
        way = np.where(lying[:, None], way - normals * dot(way, normals)[:, None], way)
        if not short:
            way += _fall(place, metres, style) * ~lying[:, None]
        place = place + _STEP * normalized(way)
        # It fills out above the ears, or they would show as bumps.
        full = np.interp(y, [-0.02, 0.03, 0.08], [0, 0.008, 0])
        full *= np.interp(z, [-0.15, -0.1, -0.06, -0.02], [0, 1, 1, 0])
        rise = heights - CLEAR_METRES + full * (not short)
        wanted = CLEAR_METRES + rise * (1 - np.exp(-gone / 0.024))
        low = lying | (shell.height(place) < wanted)
        path.append(place := np.where(low[:, None], shell.at(place - CENTRE, wanted), place))
    paths = np.stack(path, axis=1)
    lengths = _cut(paths, metres, layers, short, random)
    shares = np.linspace(0, 1, points) ** 1.3  # closer at the root, where hair bends most
    places = _resampled(paths, lengths[:, None] * shares)
    axis = CENTRE + (places - CENTRE) * [0, 1, 0] * (places[..., 1:2] < CENTRE[1]) * 0.9
    return Combed(places, normalized(places - axis), layers, 2)


def _fall(places: Floats, metres: float, style: str) -> Floats:
    """Hair that ends above the shoulders turns under. Longer hair parts to pass them."""
    x, y, z = places.T
    inward = -normalized((places - CENTRE) * [1, 0, 1])
    if style == "curly":
        return -0.14 * inward
    if (hem := _hem(metres)) > -0.16:
        return inward * np.interp(y - hem, [0, 0.035, 0.09], [0.75, 0.2, 0])[:, None]
    before = z > -0.062
    lean = np.interp(y, [-0.3, -0.2, -0.13, -0.08], [0.15, 0.75, 0.6, 0])
    ahead = np.where(before, np.interp(z, [0, 0.05], [1, 0]), np.interp(z, [-0.2, -0.13], [0, -1]))
    return np.column_stack([-0.1 * np.sign(x) * lean * ~before, 0 * y, ahead * lean])


def _hem(metres: float) -> float:
    """The height at which hair of this length ends, having come over the skull from its top."""
    return 0.145 - metres


def _cut(
    paths: Floats, metres: float, layers: Floats, short: bool, random: np.random.Generator
) -> Floats:
    count, arcs = len(paths), arcs_of(paths)
    if short:
        ends = scalp.hairline(scalp.around(paths)) + 0.002 - max(metres - 0.08, 0)
        ends += (_over_ear(paths) > 0.007) * (metres < 0.1)
        most = metres * np.interp(paths[:, 0, 1], [-0.05, 0, 0.09], [0.3, 0.5, 1])
        most = most * random.uniform(0.8, 1.1, count)
    else:
        ragged = metres**2 * 0.25 * random.uniform(0, 1, count) ** 2 * (0.4 + layers)
        ends, most = (_hem(metres) + ragged)[:, None], np.full(count, 1.15 * metres)
    past = paths[..., 1] < ends
    reached = np.where(past.any(axis=1), arcs[np.arange(count), past.argmax(axis=1)], np.inf)
    lengths: Floats = np.minimum(np.maximum(reached, 0.014), np.minimum(most, arcs[:, -1]))
    return lengths


def tied(metres: float, roots: Floats, points: int, random: np.random.Generator) -> Combed:
    """Over the skull to the tie, and from there in a bundle that swells and then tapers."""
    count, shell, ways = len(roots), scalp.drape(), normalized(roots - CENTRE)
    layers = np.interp(ways @ TIE_WAY, [-0.6, 0.9], [1, 0.1]) * random.uniform(0.7, 1, count)
    side, up = np.array([1.0, 0, 0]), np.cross([1.0, 0, 0], TIE_WAY)
    across = normalized(np.column_stack([ways @ side, ways @ up]))
    rim = across @ [side, up]
    shares = np.linspace(0, 1, ON_SCALP - 1)[:, None]
    last = normalized(TIE_WAY + 0.17 * rim)
    angles = np.arccos(dot(ways, last).clip(-1, 0.9999))[:, None, None]
    between = ways[:, None] * np.sin((1 - shares) * angles) + last[:, None] * np.sin(
        shares * angles
    )
    # Hair from the temples is drawn up over the ears.
    temples = np.interp(roots[:, 1], [0.02, 0.06], [0.13, 0]) * (roots[:, 2] > CENTRE[2])
    between = normalized(between) - temples[:, None, None] * np.sin(np.pi * shares) * _DOWN
    sag = 0.1 * (angles[..., 0] / (ON_SCALP - 2)) ** 2 / 8
    lying = shell.at(between, CLEAR_METRES + sag + 0.005 * layers[:, None])
    lying[:, 0] = roots
    gone = np.linspace(0, 1, 200) * metres
    pitch = -np.pi / 2 + (np.pi / 2 + 0.45) * np.exp(-gone / 0.032)
    along = np.column_stack([0 * pitch, np.sin(pitch), -np.cos(pitch)])
    spine = tie_place() + np.cumsum(along, axis=0) * gone[1]
    ends = random.uniform(0.72, 1, (count, 1)) * np.linspace(0, 1, points - ON_SCALP + 1) ** 1.45
    at = np.rint(ends * 199).astype(int)
    radii = np.interp(
        gone[at], np.array([0, 0.2, 0.5, 1]) * metres, [TIE_RADIUS, 0.029, 0.034, 0.018]
    )
    outward = across[:, :1, None] * side + across[:, 1:, None] * np.cross(side, along[at])
    tail = spine[at] + outward * (radii * np.sqrt(0.15 + 0.85 * layers)[:, None])[..., None]
    normals = np.hstack([normalized(lying - CENTRE), outward])
    return Combed(np.hstack([lying, tail]), normals, layers, ON_SCALP)


def arcs_of(paths: Floats) -> Floats:
    return np.pad(length(np.diff(paths, axis=1)).cumsum(axis=1), ((0, 0), (1, 0)))


def _resampled(paths: Floats, arcs: Floats) -> Floats:
    steps = np.arange(paths.shape[1])
    at = np.array([np.interp(*pair, steps) for pair in zip(arcs, arcs_of(paths), strict=True)])
    first, rows = at.astype(int).clip(0, len(steps) - 2), np.arange(len(paths))[:, None]
    result: Floats = paths[rows, first]
    return result + (at - first)[..., None] * (paths[rows, first + 1] - result)
