"""The main lights of a probe, and harmonics for the rest of it."""

from __future__ import annotations

import math

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.render.lighting import LUMINANCE, Light, Lighting, harmonics
from motiondb.render.panorama import gathered, solid_angles, without_ringing
from motiondb.stage.lamps import MOST_LIGHTS

GRID = (128, 256)  # finer tells nearer lights apart, and takes longer
# A light is this many times as bright as the rest on average. An overcast zenith is up to 2.6.
CONTRAST = 4.0
DIP = 0.6  # two peaks are one light unless it gets darker between them than this, of the lesser
LEAST_SHARE = 0.02  # of all the light: less would cast no shadow that shows
# With no light to spare, a source joins one that is nearer than about this, or else the ambient.
JOIN_ANGLE = math.radians(25)
LEAST_RADIUS = math.radians(0.27)  # the sun's
MOST_RADIUS = math.radians(40)  # a wider glow is better off as harmonics
_MOST_PEAKS = 128


def lighting_of(probe: Floats, turn: float = 0.0) -> Lighting:
    """The Lighting of an equirectangular `probe` (height, width, 3), in the probe's own unit.

    `turn` is in radians about +Y, and carries what was at +Z towards +X.
    """
    if probe.ndim != 3 or probe.shape[2] != 3 or not probe.size:
        raise MotiondbError(f"the probe has the shape {probe.shape}. Give (height, width, 3).")
    if not 0 <= probe.min() <= probe.max() < np.inf:
        raise MotiondbError("the probe has values that are negative or not finite. Mend them.")
    require_between("the turn", turn, -1e6, 1e6, "radians")
    floats = probe.astype(np.result_type(probe, np.float32), copy=False)
    power, towards = (each.reshape(-1, 3) for each in gathered(floats, *GRID))
    towards = towards @ rot.to_matrix(rot.yaw(turn)).T
    areas, around = solid_angles(*GRID).reshape(-1), _neighbours()
    level = power @ LUMINANCE / areas
    bright = level > _threshold(level, areas)
    peaks = _peaks(level, bright, around)
    excess = _excess(power, areas, peaks, around)
    strength = excess @ LUMINANCE / max(level @ areas, 1e-300)
    sources = (_light(excess[cells], towards[cells]) for cells in _groups(peaks, strength, towards))
    lights = [light for light in sources if light.radius <= MOST_RADIUS]
    lights.sort(key=lambda light: -light.colour @ LUMINANCE)
    # What a wide source sheds around the sides of a body stays in the harmonics this way.
    ambient = harmonics(towards).T @ power
    for light in lights:
        ambient = ambient - np.outer(harmonics(light.direction), light.colour)
    ambient[:, ambient[0] <= 0] = 0
    return Lighting(tuple(lights), without_ringing(ambient))


def _neighbours() -> Ints:
    """(cells, 8), across the seam too. The rows at the poles are rings, which joins them."""
    cells = np.arange(GRID[0] * GRID[1]).reshape(GRID)
    padded = np.pad(np.pad(cells, ((1, 1), (0, 0)), "edge"), ((0, 0), (1, 1)), "wrap")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    return np.delete(windows.reshape(-1, 9), 4, axis=1)


def _threshold(level: Floats, areas: Floats) -> float:
    """CONTRAST times the mean of the probe once it is clipped at that same level."""
    threshold = math.inf
    for _ in range(12):
        threshold = CONTRAST * float(np.average(np.minimum(level, threshold), weights=areas))
    return threshold


def _peaks(level: Floats, bright: Bools, around: Ints) -> Ints:
    """(cells,): the summit that each bright cell belongs to, and -1 for the others."""
    cells = np.flatnonzero(bright)
    rank = np.argsort(np.argsort(level, kind="stable"))  # so that a plateau has a slope
    near = np.column_stack([cells, around[cells]])
    summit: Ints = np.arange(len(level))
    summit[cells] = near[np.arange(len(cells)), rank[near].argmax(axis=1)]
    summit = _roots(summit)
    here, there = np.repeat(cells, 8), around[cells].reshape(-1)
    border = bright[there] & (summit[here] < summit[there])
    here, there = here[border], there[border]
    passes = np.minimum(level[here], level[there])
    order = np.argsort(-passes)
    highest = np.unique((summit[here] * len(level) + summit[there])[order], return_index=True)[1]
    for edge in order[np.sort(highest)]:
        ends = [here[edge], there[edge]]
        for side in (0, 1):
            while summit[ends[side]] != ends[side]:
                summit[ends[side]] = ends[side] = summit[summit[ends[side]]]
        lesser, greater = sorted(ends, key=rank.__getitem__)
        if passes[edge] > DIP * level[lesser]:
            summit[lesser] = greater
    return np.where(bright, _roots(summit), -1)


def _roots(parents: Ints) -> Ints:
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents


def _excess(power: Floats, areas: Floats, peaks: Ints, around: Ints) -> Floats:
    """(cells, 3): the power of bright cells over that of the sky around their peak."""
    cells = np.flatnonzero(peaks >= 0)
    owners, rim = np.repeat(peaks[cells], 8), around[cells].reshape(-1)
    owners, rim = owners[peaks[rim] < 0], rim[peaks[rim] < 0]
    sums = np.stack([np.bincount(owners, each[rim], len(peaks)) for each in (*power.T, areas)], 1)
    sky = sums[peaks[cells], :3] / np.maximum(sums[peaks[cells], 3:], 1e-12)
    excess = np.zeros_like(power)
    excess[cells] = np.maximum(power[cells] - sky * areas[cells, None], 0)
    return excess


def _groups(peaks: Ints, strength: Floats, towards: Floats) -> list[Ints]:
    """The cells of each light. Peaks are joined or dropped, whichever moves the least light."""
    cells = np.flatnonzero(strength > 0)
    totals = np.bincount(peaks[cells], strength[cells])
    names = np.argsort(-totals)[: min(np.count_nonzero(totals), _MOST_PEAKS)]
    groups = [cells[peaks[cells] == name] for name in names]
    shares = totals[names]
    pulls = np.array([strength[group] @ towards[group] for group in groups])
    while groups and (len(groups) > MOST_LIGHTS or shares.min() < LEAST_SHARE):
        axes = rot.normalized(pulls)
        # Ward's cost of joining each pair, and on the diagonal the cost of dropping one.
        costs = (2 - 2 * axes @ axes.T) / (1 / shares[:, None] + 1 / shares)
        np.fill_diagonal(costs, shares * JOIN_ANGLE**2)
        if len(groups) <= MOST_LIGHTS:
            costs[shares >= LEAST_SHARE] = np.inf
        gone, kept = divmod(int(costs.argmin()), len(groups))
        groups[kept] = np.concatenate([groups[kept], groups[gone]])
        shares[kept] += shares[gone]
        pulls[kept] += pulls[gone]
        del groups[gone]
        shares, pulls = np.delete(shares, gone), np.delete(pulls, gone, axis=0)
    return groups


def _light(power: Floats, towards: Floats) -> Light:
    weights = power @ LUMINANCE
    direction = rot.normalized(weights @ towards / weights.sum())
    cosines = np.clip(towards @ direction, -1, 1)
    # Half of a disc lies within its radius over root two. A halo hardly moves that, unlike a mean.
    order = np.argsort(-cosines)
    within = np.cumsum(weights[order])
    half = math.acos(cosines[order[np.searchsorted(within, within[-1] / 2)]])
    return Light(direction, np.maximum(cosines, 0) @ power, max(math.sqrt(2) * half, LEAST_RADIUS))
