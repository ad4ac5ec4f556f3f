"""Droplets: the water on one skin, its trails, and the drops that have left it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.stage.skin import flow
from motiondb.stage.skin.state import DROP, STREAK
from motiondb.stage.skin.terrain import Spot, Terrain
from motiondb.stage.ways import GRAVITY

RATE = 60  # substeps a second, at least
MOST_DROPLETS, MOST_STREAKS = 192, 1024
FALL_SECONDS = 0.3  # for which a drop is followed through the air
FASTEST_HEAD = 8.0  # metres a second. A faster one has been put somewhere else, and throws nothing.
TAIL_SECONDS, LONGEST_TAIL = 30.0, 1.3  # a running droplet's stretch for each metre a second


@dataclass(eq=False)
class _Fall:
    """From `place` in the world, since `time`."""

    place: Floats
    velocity: Floats
    radius: float
    time: float


class Droplets:
    def __init__(self, terrain: Terrain) -> None:
        self._terrain, self.count = terrain, 0
        self._beads: Any = np.zeros(MOST_DROPLETS, flow.BEAD)
        self._traces: Any = np.zeros(MOST_STREAKS, flow.TRACE)
        self._wet = np.full(len(terrain.triangles), -np.inf)
        self._drawn, self._now, self._dry_at = 0, 0.0, 0.0
        self._falls: list[_Fall] = []
        self._head: Floats = np.eye(3, 4)

    @property
    def dry(self) -> bool:
        return not self.count and self._now >= self._dry_at

    def add(self, spot: Spot, radius: float, seconds: float = 0.0, *, held: bool = False) -> None:
        """One that swells to `radius` in `seconds`, and is `held` so long, if there is room."""
        if not (0 <= spot.triangle < len(self._wet) and 0 < radius < math.inf):
            raise MotiondbError("a droplet needs a triangle of its skin, and a radius above 0.")
        if self.count < MOST_DROPLETS:
            self._beads[self.count] = 0
            bead, volume = self._beads[self.count], flow.DOME * radius**3
            bead["triangle"], bead["second"], bead["third"], bead["streak"] = *spot, -1
            bead["volume"] = volume * (1e-3 if seconds else 1)
            bead["inflow"] = (volume - bead["volume"]) / (seconds or 1)
            bead["feeding"], bead["held"] = seconds, seconds * held
            self.count += 1

    def step(self, dt: float, head: Floats, morphs: Mapping[str, float]) -> None:
        """`head` (3, 4) takes head space into the world."""
        head = np.array(head, float)
        sound = head.shape == (3, 4) and math.isfinite(head.sum()) and head[1, :3].any()
        if not (sound and 0 <= dt < math.inf):
            raise MotiondbError("skin needs finite numbers. Give a head (3, 4), and 0 s or more.")
        before, self._head, self._now = self._head, head, self._now + dt
        self._falls = [own for own in self._falls if self._now < own.time + FALL_SECONDS]
        if not self.count:
            return
        terrain, beads = self._terrain, self._beads[: self.count]
        down = tuple((head[1, :3] / -math.hypot(*head[1, :3])).tolist())
        substeps = math.ceil(dt * RATE - 1e-6) or 1
        skin = (terrain.triangles, terrain.across, terrain.shapes), terrain.mixture(morphs), down
        times = self._now - dt, dt / substeps, substeps
        self._drawn = flow.advance(beads, self._traces, self._drawn, self._wet, *skin, *times)
        self._dry_at = self._now + flow.DRYING_SECONDS
        if beads["volume"].min() > 0 and beads["hanging"].max() < 1:
            return
        left, fallen = beads["volume"] > 0, beads["hanging"] >= 1
        for bead in map(beads.__getitem__, np.flatnonzero(left & fallen)):
            place = np.append(bead["place"] + bead["radius"] * bead["normal"], 1)
            velocity = (head - before) @ place / max(dt, 1e-9)
            velocity *= math.hypot(*velocity) < FASTEST_HEAD
            self._falls.append(_Fall(head @ place, velocity, bead["radius"], self._now))
        kept = beads.compress(left & ~fallen)
        self.count = len(kept)
        self._beads[: self.count] = kept

    def drops(self) -> Any:
        """As DROP: those on the skin, then those in the air."""
        beads, drops = self._beads[: self.count], np.zeros(self.count + len(self._falls), DROP)
        lying = drops[: self.count]
        for name in ("place", "normal", "way", "radius", "hanging"):
            lying[name] = beads[name]
        lying["stretch"] = 1 + np.minimum(TAIL_SECONDS * beads["speed"], LONGEST_TAIL)
        for at, fall in enumerate(self._falls, self.count):
            seconds, back = self._now - fall.time, np.linalg.inv(self._head[:, :3])
            place = fall.place + seconds * (fall.velocity + seconds / 2 * GRAVITY)
            down, level = (own / math.hypot(*own) for own in (-back[:, 1], back[:, 0]))
            drops[at] = back @ (place - self._head[:, 3]), down, level, fall.radius, 1, 1
        return drops

    def streaks(self) -> Any:
        """As STREAK."""
        traces = self._traces[: self._drawn]
        wetness = 1 - (self._now - traces["time"]) / flow.DRYING_SECONDS
        traces = traces.compress(damp := wetness > 0)
        streaks = np.empty(len(traces), STREAK)
        for name in ("start", "end", "normal", "radius"):
            streaks[name] = traces[name]
        streaks["wetness"] = wetness[damp].clip(max=1)
        return streaks
