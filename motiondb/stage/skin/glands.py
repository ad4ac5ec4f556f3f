"""Where and when tears and sweat appear."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.stage.face.landmarks import EYE, EYE_RADIUS, EYEBALL, EYEBALL_RADIUS, MOUTH, NOSE_TIP
from motiondb.stage.skin.droplets import MOST_DROPLETS, Droplets
from motiondb.stage.skin.state import STREAK
from motiondb.stage.skin.terrain import Spot, Terrain

# Seconds of full crying: before each eye's first tear, and the least and most between two.
FIRST_TEARS, TEAR_GAPS = (0.2, 0.45), (1.1, 2.1)
TEAR_RADII, WELLING_SECONDS = (0.0025, 0.003), 0.5
ALONG_LID = np.linspace(-0.9, 0.9, 9)  # in radii of the eye, outwards
SPILLS, SPILL_CHANCES = (5, 7, 3), (0.55, 0.3, 0.15)  # which of those a tear leaves from
BRIM_RADIUS = 0.0011  # of the water that stands on a lower lid

BEADS_A_SECOND, SWELLING_SECONDS = 36.0, 1.6
BEAD_RADII, HEAVY_RADIUS, HEAVY_SHARE = (0.0006, 0.0014), 0.002, 0.012
ROOM_FOR_TEARS = 24
# The brow, a temple and the upper lip: the middle on the left, the radii, and how much it sweats.
SWEATING = (
    (EYE + np.array([-0.02, 0.045, 0.018]), (0.044, 0.02, 0.04), 1.0),
    (EYE + np.array([0.034, 0.022, -0.018]), (0.014, 0.022, 0.016), 1.0),
    ((NOSE_TIP + MOUTH) / 2 + [0.008, -0.001, -0.01], (0.014, 0.003, 0.008), 1.3),
)


class TearGlands:
    def __init__(self, terrain: Terrain, random: np.random.Generator) -> None:
        self._lids = [lid for side in (1, -1) if (lid := _lower_lid(terrain, side))]
        self._randoms = random.spawn(2)  # so that the eyes' order within a step does not matter
        self._waits, self._first = list(FIRST_TEARS), [True, True]
        self._brim = np.zeros((len(self._lids), len(ALONG_LID) - 1), STREAK)
        for brim, lid in zip(self._brim, self._lids, strict=True):
            places = np.array([terrain.place(spot) for spot, _ in lid])
            brim["start"], brim["end"], brim["normal"] = places[:-1], places[1:], (0, 0.3, 0.95)
        self._brim["radius"] = BRIM_RADIUS

    def step(self, dt: float, level: float, droplets: Droplets) -> None:
        if not level:
            self._waits, self._first = list(FIRST_TEARS), [True, True]
        for eye, (lid, random) in enumerate(zip(self._lids, self._randoms, strict=False)):
            self._waits[eye] -= level * dt
            if self._waits[eye] < 0:
                spill = SPILLS[0] if self._first[eye] else random.choice(SPILLS, p=SPILL_CHANCES)
                droplets.add(lid[spill][1], random.uniform(*TEAR_RADII), WELLING_SECONDS, held=True)
                self._waits[eye] = max(self._waits[eye] + random.uniform(*TEAR_GAPS), 0)
                self._first[eye] = False

    def brim(self, level: float) -> Any:
        """The wet line along the lower lids, as STREAK."""
        brim = self._brim.flatten()
        brim["wetness"] = level
        return brim[: len(brim) * (level > 0)]


class SweatGlands:
    def __init__(self, terrain: Terrain, random: np.random.Generator) -> None:
        first, second, third = terrain.corners.swapaxes(0, 1)
        middles = (first + second + third) / 3
        middles[:, 0] = abs(middles[:, 0])
        density = sum(
            amount * np.exp(-((((middles - middle) / radii) ** 2).sum(axis=1) ** 2))
            for middle, radii, amount in SWEATING
        )
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
        self._chances, self._random, self._owed = np.cumsum(density * areas), random, 0.0

    def step(self, dt: float, level: float, droplets: Droplets) -> None:
        due, self._owed = divmod(self._owed + BEADS_A_SECOND * level * dt, 1)
        for _ in range(min(int(due), MOST_DROPLETS)):
            where, second, third, size = self._random.random(4).tolist()
            if second + third > 1:
                second, third = 1 - second, 1 - third
            least, most = BEAD_RADII
            radius = HEAVY_RADIUS if size > 1 - HEAVY_SHARE else least + (most - least) * size**2
            if droplets.count < MOST_DROPLETS - ROOM_FOR_TEARS:
                triangle = int(self._chances.searchsorted(where * self._chances[-1]))
                droplets.add(Spot(triangle, second, third), radius, SWELLING_SECONDS)


def _lower_lid(terrain: Terrain, side: int) -> list[tuple[Spot, Spot]]:
    """At each of ALONG_LID: the lid's edge, and just under it. Nothing if there is no lid."""
    heights, lid = EYE[1] - np.linspace(0.001, 0.016, 61), []
    ball = EYEBALL * [side, 1, 1]
    for along in ALONG_LID:
        seen = [
            spot
            for spot in terrain.from_ahead(side * (EYE[0] + along * EYE_RADIUS), heights)
            if spot
            and (away := terrain.place(spot) - ball)[2] > 0
            and np.linalg.norm(away) > EYEBALL_RADIUS + 0.001
        ]
        if len(seen) < 5:
            return []
        lid.append((seen[2], seen[4]))
    return lid
