"""Stick: what a player asked for over time, which `match` follows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, in_file, require_between
from motiondb.files import PathLike
from motiondb.formats.tables import Table, read_table
from motiondb.kernels import Ints
from motiondb.motion import floor_places
from motiondb.motion.ground import Planar
from motiondb.motion.space import Space
from motiondb.plan.targets import MAX_SECONDS, Checked

MAX_SPEED = 100.0  # m/s
_VELOCITIES = ("vx", "vy", "vz")


@dataclass(frozen=True)
class Stick(Checked):
    """What a player asks for over time. A row holds until the next, and the last ends the run.

    `velocities` are m/s on the source's two ground axes. `facings` are degrees, or None to face the
    way of travel. `tags` are expressions, or empty for everyday motion. Each of `actions` that is
    not empty is played once. Before the first row, the stick is released.
    """

    times: tuple[float, ...]
    velocities: tuple[tuple[float, float], ...]
    facings: tuple[float | None, ...] | None = None
    tags: tuple[str, ...] | None = None
    actions: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        try:
            times, velocities = np.array(self.times, float), np.array(self.velocities, float)
            facings = np.array(() if self.facings is None else self.facings, float)
            if times.ndim != 1 or facings.ndim != 1 or velocities.shape != (len(times), 2):
                raise ValueError
        except (TypeError, ValueError):
            remedy = "Give two numbers of velocity for each time."
            raise MotiondbError(f"the stick's rows do not fit each other. {remedy}") from None
        if len(times) < 2 or not (np.diff(times) > 0).all():
            cause = "a stick needs two rows or more, at rising times."
            raise MotiondbError(f"{cause} Add a last row for when the run ends.")
        for time in (times[0], times[-1]):
            require_between("a stick's time", time, 0, MAX_SECONDS, "seconds")
        require_between("a stick's speed", np.hypot(*velocities.T).max(), 0, MAX_SPEED, "m/s")
        require_between("a facing", np.nanmax(np.abs(facings), initial=0), 0, 1e6, "degrees")
        own: dict[str, Sequence[Any]] = {
            "times": times.tolist(),
            "velocities": list(map(tuple, velocities.tolist())),
        }
        if self.facings is not None:
            own["facings"] = [None if math.isnan(one) else one for one in facings.tolist()]
        for name, texts in (("tags", self.tags), ("actions", self.actions)):
            if texts is not None:
                own[name] = [] if isinstance(texts, str) else [str(t or "").strip() for t in texts]
        for name, values in own.items():
            if len(values) != len(times):
                cause = f"the stick has {len(times)} times and {len(values)} {name}."
                raise MotiondbError(f"{cause} Give one of its {name} for each time, or none.")
            object.__setattr__(self, name, tuple(values))

    @classmethod
    def read(cls, path: PathLike) -> Stick:
        """From a CSV file with time, two of vx, vy and vz, and perhaps facing, tags and action."""
        pairs = [("time", "vx", "vz"), ("time", "vx", "vy"), ("time", "vy", "vz")]
        table = read_table(path, pairs)
        table.only(("time", *_VELOCITIES, "facing", "tags", "action"))
        if len(axes := [axis for axis in _VELOCITIES if table.has(axis)]) > 2:
            raise table.error("a stick has two ground axes. Remove the column of the up axis.")
        order, times = table.times()
        limits = -MAX_SPEED, MAX_SPEED
        velocities = np.column_stack([table.numbers(axis, limits=limits) for axis in axes])[order]
        for row in order[:-1][np.isnan(velocities[:-1]).sum(axis=1) == 1]:
            remedy = "Give both, or leave both empty to release the stick."
            raise table.error(f"one of {' and '.join(axes)} is empty. {remedy}", row)
        facings = table.numbers("facing", limits=(-1e6, 1e6)) if table.has("facing") else None
        tags, actions = (
            tuple(np.array(table.texts(name))[order].tolist()) if table.has(name) else None
            for name in ("tags", "action")
        )
        with in_file(path):
            stick = cls(
                tuple(times),
                tuple(np.nan_to_num(velocities)),
                None if facings is None else tuple(facings[order]),
                tags,
                actions,
            )
        object.__setattr__(stick, "_source", (table, order))
        return stick

    def rows_at(self, fps: float) -> Ints:
        """(frames,): the row that holds at each frame of the run, or -1 before the first."""
        frames = np.arange(max(1, round(self.times[-1] * fps)))
        return np.searchsorted(np.array(self.times[:-1]) * fps, frames + 1e-3) - 1

    def velocities_at(self, fps: float, space: Space) -> Planar:
        """(frames,): the m/s asked for at each frame of the run, as z + ix with Y up."""
        return floor_places.inside(space, np.vstack([self.velocities, [0, 0]])[self.rows_at(fps)])

    def scaled(self, factor: float) -> Stick:
        """The same stick with every velocity `factor` times as great."""
        other = replace(self, velocities=tuple(np.array(self.velocities) * factor))
        object.__setattr__(other, "_source", getattr(self, "_source", None))
        return other

    def require_axes(self, up: str, axes: Sequence[str]) -> None:
        """Refuse a stick whose file names other columns than those of these ground `axes`."""
        table, _ = self._read_from()
        if table and not all(table.has(f"v{axis}") for axis in axes):
            raise table.error(f"the capture has {up} up. Name the columns v{' and v'.join(axes)}.")

    def error(self, message: str, row: int) -> MotiondbError:
        """An error that names the row's line if it was read from a file, and else its time."""
        table, order = self._read_from()
        if table:
            return table.error(message, order[row])
        return MotiondbError(f"at {self.times[row]:g} s: {message}")

    def _read_from(self) -> tuple[Table | None, Sequence[int]]:
        return getattr(self, "_source", None) or (None, ())
