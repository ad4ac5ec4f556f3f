"""What is drawn of a groom: a smooth strip along each strand, and a cap on the scalp under them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion.rotations import cross, dot, length, normalized
from motiondb.stage.hair import combing, fibres, scalp
from motiondb.stage.hair.grooming import DRAWN, Groom
from motiondb.stage.triangles import grid_triangles

# Strips, and their share of the usual number of bends, at each level of detail.
LEVELS = ((DRAWN, 1.0), (220, 0.8), (120, 0.6), (80, 0.45))
WIDTH_METRES = 0.0092  # at the first level. Fewer strips are wider.
EDGES = np.array([-0.5, 0.5])  # of a strip, in widths from its middle
STRAYS = 0.08  # the share of a close-up's strips that are a few loose hairs
CURL_METRES, CURL_RADIUS = 0.082, 0.0115  # of one turn
ROOT_METRES, TIP_METRES = 0.017, 0.045  # over which a strip thickens, and thins out
TIE_METRES, TIE_TONE = 0.011, 0.07
CAP_METRES = (0.0028, 0.0008)  # above the skin: enough for its flat facets, and at the hairline


@dataclass(frozen=True, eq=False)
class Strips:
    """At rest in head space, as (strips, bends, ...). `spline` (2, bends, points) gives a strand's
    places and tangents from its points.

    The strip lies `offsets` from there, with its hairs along `grain`. `depths` are from 0 where it
    is on top to 1 where it is buried. `tones` are factors of its colour. `along` and `columns` are
    places in the atlas.
    """

    spline: Floats
    tangents: Floats
    normals: Floats
    offsets: Floats
    grain: Floats
    widths: Floats
    along: Floats
    depths: Floats
    tones: Floats
    columns: Ints

    @property
    def triangles(self) -> Ints:
        """(strips, corners), over two vertices at each bend."""
        count, bends = self.along.shape
        own = grid_triangles(bends, 2, rising=True).ravel()
        return own + 2 * bends * np.arange(count)[:, None]

    @property
    def across(self) -> Floats:
        """(strips, 1, 2): the places of each one's two edges across the atlas."""
        return (self.columns[:, None, None] + 0.5 + EDGES) / fibres.COLUMNS


@dataclass(frozen=True, eq=False)
class Cap:
    """A grid (rings, spokes, ...) from the top of the head to the hairline."""

    places: Floats
    normals: Floats
    grain: Floats
    uvs: Floats

    @property
    def triangles(self) -> Ints:
        return grid_triangles(*self.uvs.shape[:2], rising=True)


def count_of(groom: Groom, level: int) -> int:
    """Short strips cover little and cost little, so there are more of them."""
    return min(LEVELS[level][0] * (3 if groom.style == "short" else 1), DRAWN)


@lru_cache(maxsize=32)
def strips_of(groom: Groom, level: int) -> Strips:
    from scipy.interpolate import CubicSpline

    count, share, curly = count_of(groom, level), LEVELS[level][1], groom.style == "curly"
    random, points = np.random.default_rng(4), groom.points[:count]
    knots = np.arange(points.shape[1])
    bends = max(round(len(knots) * share * (2.8 if curly else 1.45)), 6)
    curve, at = CubicSpline(knots, np.eye(len(knots))), np.linspace(0, 1, bends)
    at = knots[-1] * at ** (0.8 if curly else 1)  # curls need bends to the tip
    spline = np.stack([curve(at), curve(at, 1)])
    places, tangents = spline[0] @ points, normalized(spline[1] @ points)
    normals = spline[0] @ groom.normals[:count]
    normals = normalized(normals - tangents * dot(normals, tangents)[..., None])
    arcs = combing.arcs_of(places)
    # Drawn for all strands, so that each is the same at every level.
    own = random.uniform(0, 1, (6, len(groom.points), 1))
    of_lock, own = own[:, groom.locks[:count]], own[:, :count]
    layers, along = groom.layers[:count, None], arcs / arcs[:, -1:]
    stray = (own[0] < STRAYS) & (np.arange(count)[:, None] >= LEVELS[2][0])
    # Counted from the lock's own strand, so that all of a lock winds as one ringlet.
    wound = (at / knots[-1]) ** 1.3 * arcs[groom.locks[:count], -1:] if curly else arcs
    turns = 2 * np.pi * (wound / (CURL_METRES if curly else 0.2) * (0.85 + 0.3 * of_lock[1]))
    turns += 7 * of_lock[2] + 0.5 * own[2]
    radii = (CURL_RADIUS if curly else 0.0016) * np.clip((arcs - 0.03) / 0.1, 0, 1)
    lifts = radii * (0.7 + np.sin(turns)) + stray * 0.014 * own[3] ** 2 * np.sqrt(along)
    sways = radii * np.cos(turns) + stray * 0.012 * np.sin(5 * along + 7 * own[4]) * along
    offsets = normals * lifts[..., None] + cross(tangents, normals) * sways[..., None]
    grain = normalized(
        tangents + np.gradient(offsets, axis=1) / np.gradient(arcs, axis=1)[..., None]
    )
    left = arcs[:, -1:] - arcs
    tips = np.minimum(TIP_METRES, 0.55 * arcs[:, -1:])
    widths = WIDTH_METRES * (DRAWN / count) ** 0.5 * np.interp(left / tips, [0, 1], [0.45, 1])
    widths *= np.interp(arcs[:, -1:], [0.01, 0.06], [0.6, 1])
    widths *= np.interp(arcs, [0, 2 * ROOT_METRES], [0.8, 1])
    along = (
        0.12 * np.minimum(arcs / ROOT_METRES, 1) + 0.56 * along + 0.32 * (1 - left / tips).clip(0)
    )
    if groom.style == "ponytail":
        widths *= np.interp(at - combing.ON_SCALP, [-4, -1, 0, 2], [1, 0.4, 0.4, 0.8])
    plain = (own[5] * (fibres.COLUMNS - fibres.WISPS)).astype(int)
    columns = np.where(stray, fibres.COLUMNS - 1 - plain % fibres.WISPS, plain)[:, 0]
    depths = _depths(groom, places, layers) * ~stray
    if curly:  # the inside of a ringlet is in its shade
        depths = np.maximum(0.8 * depths, radii / CURL_RADIUS * (0.3 - 0.4 * np.sin(turns)))
    tones = (0.7 + 0.34 * of_lock[3] + 0.24 * own[1]) * np.interp(arcs, [0, 0.08], [0.72, 1])
    return Strips(spline, tangents, normals, offsets, grain, widths, along, depths, tones, columns)


def _depths(groom: Groom, places: Floats, layers: Floats) -> Floats:
    """By how much hair lies over each place: that in the same direction but farther out."""
    from scipy.spatial import KDTree

    offsets = (places - scalp.CENTRE).reshape(-1, 3)
    below = np.minimum(offsets[:, 1:2], 0) * [0, 0.85, 0]
    radii = length(offsets - below)
    flat = normalized(offsets - below) * 0.09 + below
    near = KDTree(flat).query(flat, 16)[1]
    over = np.clip((radii[near] - radii[:, None]) / 0.008, 0, 1).mean(axis=1)
    depths: Floats = np.clip(1.5 * over, 0, 1).reshape(places.shape[:2])
    if groom.style == "ponytail":
        return 0.6 * (1 - layers) + 0.2 * depths
    return depths


@cache
def cap_of(style: str, spokes: int = 72, rings: int = 12) -> Cap:
    fringe = 0.017  # metres over which the hair thins out
    edge = normalized(scalp.on_hairline(np.linspace(-np.pi, np.pi, spokes + 1)) - scalp.CENTRE)
    top = normalized(np.array([0, 1, -0.45]))
    angles = np.arccos(edge @ top)
    outward = normalized(edge - top * (edge @ top)[:, None])
    inner = np.linspace(0.001, 1, rings - 1)[:, None] * (angles - 0.7 * fringe / 0.09)
    turns = np.vstack([inner, angles + 0.3 * fringe / 0.09])[..., None]
    heights = np.interp(np.arange(rings), [rings - 3, rings - 1], CAP_METRES)[:, None]
    places = scalp.skin().at(top * np.cos(turns) + outward * np.sin(turns), heights)
    normals = scalp.skin().normals(places)
    grain = normalized(np.gradient(places, axis=0)) * (-1 if style == "ponytail" else 1)
    across = np.pad(length(np.diff(places[-1], axis=0)).cumsum(), (1, 0))
    across *= round(across[-1] / 0.045) / across[-1]
    down = np.append(np.linspace(0.02, 0.1, rings - 1), 0.99)[:, None]
    return Cap(places, normals, grain, np.stack(np.broadcast_arrays(across, down), axis=-1))


@cache
def tie() -> Cap:
    """The band round a ponytail, as a ring whose rows go round its own thickness."""
    way, side = combing.TIE_WAY, np.array([1.0, 0, 0])
    rows, spokes = (
        np.linspace(0, 2 * np.pi, 7)[:, None, None],
        np.linspace(0, 2 * np.pi, 15)[:, None],
    )
    outward = np.cos(spokes) * side + np.sin(spokes) * cross(side, way)
    normals = np.cos(rows) * outward + np.sin(rows) * way
    places = combing.tie_place() + outward * (combing.TIE_RADIUS + 0.002)
    places = places + 0.004 * np.cos(rows) * outward + TIE_METRES / 2 * np.sin(rows) * way
    return Cap(places, normals, cross(normals, cross(outward, way)), np.full((7, 15, 2), 0.02))
