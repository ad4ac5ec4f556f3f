"""The examples of a BlendSpace, with their parameters by name and in the user's units."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.control.blend import mixing
from motiondb.control.blend.choosing import DIRECTION, OWN, SPEED, TURN, Cycles, find_cycles
from motiondb.control.blend.gaits import TEMPO_MARGIN, Gaits, gaits_of
from motiondb.control.blend.own_parameters import (
    MEASURED,
    Given,
    OwnParameters,
    own_parameters,
)
from motiondb.control.gait import PHASE, START, STOP
from motiondb.database.database import Database
from motiondb.database.tag_expressions import frames_tagged
from motiondb.errors import MotiondbError, require_type, suggestion, warn
from motiondb.formats.toml_tables import spelt
from motiondb.joins.live.cast import Stock, body_stock
from motiondb.kernels import Floats, dense
from motiondb.motion import ground

UNITS = {"speed": " m/s", "turn_rate": " degrees/s", "direction": " degrees"}
ROUNDING = 1e-6

Parameters = Mapping[str, float | str]


@dataclass(frozen=True)
class Example:
    """A gait cycle: the seconds `start` to `stop` of the file `source`, or of its mirror image.

    It starts at a `phase` of 0 as the right foot lands, or of a half as the left one does.
    """

    source: str
    mirrored: bool
    start: float
    stop: float
    phase: float
    parameters: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Examples:
    """It must not refer to its database, which keeps it."""

    stock: Stock
    own: OwnParameters
    cycles: Cycles
    gaits: Gaits
    sources: tuple[tuple[str, bool, float, float, float], ...]
    pace: float  # the usual speed of the frames that they were chosen from

    @classmethod
    def of(cls, db: Database, tags: str | None, given: Given) -> Examples:
        if tags is not None:
            require_type(tags, str, "Give tags like 'walk or run'.")
        known = db.derived.setdefault(Examples, {}) if given is None else {}
        if tags not in known:
            stock, own = body_stock(db), own_parameters(db, given)
            if len(stock.legs) != 2:
                cause = f"a blend space needs two legs, and this skeleton has {len(stock.legs)}."
                raise MotiondbError(f"{cause} See `motiondb info`, and name them in a rig file.")
            allowed = frames_tagged(db, tags) if tags else np.ones(len(db), bool)
            cycles, sources = find_cycles(db, allowed, own, stock.size), []
            for events in cycles.events[cycles.chosen]:
                ends = events[[START, STOP]]
                clip = db.clips[db.clip_numbers[int(ends[0])]]
                start, stop = (clip.first_second + (ends - clip.start) / db.fps).tolist()
                sources.append((clip.source, clip.mirrored, start, stop, float(events[PHASE])))
            speeds = db.travel_speeds(allowed)
            pace = float(np.median(speeds if len(speeds) else cycles.parameters[:, SPEED]))
            for name, scale in zip(own.names, cycles.scales[OWN + 1 :], strict=True):
                if not scale:
                    warn(f"'{name}' is the same in every gait cycle, so it changes nothing.")
            known[tags] = cls(stock, own, cycles, gaits_of(db, stock, cycles), tuple(sources), pace)
        return known[tags]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*MEASURED, *self.own.names)

    @cached_property
    def factors(self) -> Floats:
        """From the inside units to the user's."""
        factors = np.ones(len(self.names))
        factors[[TURN, DIRECTION]] = math.degrees(1)
        return factors

    @cached_property
    def _columns(self) -> dict[str, tuple[int, float, float, float]]:
        rows = np.vstack([self.factors, self.gaits.bounds[2:]]).T.tolist()
        return {self.names[n]: (n, factor, low, high) for n, (factor, low, high) in enumerate(rows)}

    @cached_property
    def listed(self) -> tuple[Example, ...]:
        rows = self.gaits.parameters.copy()
        rows[:, DIRECTION] *= self.gaits.scales[DIRECTION] > 0
        pairs = zip(self.sources, rows, strict=True)
        return tuple(Example(*source, self.named(row)) for source, row in pairs)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        ends = np.nan_to_num(self.gaits.bounds[2:] * self.factors, neginf=-180, posinf=180)
        return dict(zip(self.names, zip(*ends.tolist(), strict=True), strict=True))

    @cached_property
    def usual(self) -> Floats:
        """The default parameters: the usual speed, and the others nearest to 0."""
        row = np.zeros(len(self.names))
        row[SPEED] = self.pace
        return dense(np.clip(row, *self.gaits.bounds[2:]))

    def named(self, row: Floats) -> dict[str, float]:
        own = row.copy()
        own[DIRECTION] = ground.wrapped(own[DIRECTION])
        return dict(zip(self.names, (own * self.factors).tolist(), strict=True))

    def weights(self, rows: Floats) -> Floats:
        """(rows, examples), for parameters in the inside units."""
        weights = np.empty((len(rows), len(self.sources)))
        mixing.weigh_rows(self.gaits, mixing.Mix.room_for(self.gaits), dense(rows), weights)
        return weights

    def top_speed(self, direction: float) -> float:
        return TEMPO_MARGIN * mixing.top_speed(self.gaits.tops, float(direction))

    def reachable(self, row: Floats, out: Floats) -> bool:
        """Copy `row` at a speed that its direction allows. Tells whether its own was one."""
        out[:] = row
        if not self._columns["direction"][2] < self._columns["direction"][3]:
            return True
        out[SPEED] = min(speed := row[SPEED], self.top_speed(row[DIRECTION]))
        return bool(speed <= out[SPEED] + ROUNDING)

    def fill(self, row: Floats, parameters: Parameters) -> dict[str, float]:
        """Put these into `row`. Gives those that had to be clamped."""
        outside = {}
        for name, value in self.numbers(parameters).items():
            column, factor, least, most = self._columns[name]
            own = value / factor
            if column == DIRECTION:
                middle = 0.0 if math.isinf(most) else (least + most) / 2
                own = middle + ground.wrapped(own - middle)
            row[column] = min(max(own, least), most)
            if not least - ROUNDING <= own <= most + ROUNDING:
                outside[name] = value
        return outside

    def numbers(self, parameters: Parameters) -> dict[str, float]:
        """With a word like {"style": "limp"} as a number for each word of its column."""
        numbers: dict[str, float] = {}
        for given, value in parameters.items():
            if (name := given if given in self._columns else spelt(given)) in self.own.plain:
                words = [own[len(name) + 1 :] for own in self.names if own.startswith(f"{name}.")]
                plain = self.own.plain[name] or "none"
                if (word := spelt(value)) not in (plain, *words):
                    remedy = suggestion(word, [plain, *words])
                    raise MotiondbError(f"no clip has the {name} '{value}'. {remedy}")
                numbers |= {f"{name}.{own}": float(own == word) for own in words}
            elif name not in self.names:
                remedy = suggestion(name, [*self.names, *self.own.plain])
                raise MotiondbError(f"the blend space has no parameter '{given}'. {remedy}")
            else:
                try:
                    numbers[name] = float(value)
                except (OverflowError, TypeError, ValueError):
                    numbers[name] = math.nan
                if not abs(numbers[name]) <= 1e9:
                    raise MotiondbError(f"{name} is {value!r:.40}. Give a number.")
        return numbers

    def ask(self, row: Floats, parameters: Parameters, out: Floats) -> dict[str, float]:
        """As `fill`, and then as `reachable`."""
        outside = self.fill(row, parameters)
        if not self.reachable(row, out):
            outside.setdefault("speed", float(row[SPEED]))
        return outside

    def clamping(self, name: str, value: float, direction: float = 0.0, scale: float = 1.0) -> str:
        """`scale` is the size of the body that the user speaks of, beside the database's."""
        (least, most), unit = self.ranges[name], UNITS.get(name, "")
        way = ""
        if name == "speed":
            way = " in that direction" * (self.top_speed(direction) < most - ROUNDING)
            least, most, value = (scale * one for one in (least, self.top_speed(direction), value))
        reach = f"{least:z.3g}" + f" to {most:z.3g}" * (most > least) + unit + way
        cause = f"the {name} of {value:.4g}{unit} is clamped: the examples reach {reach}."
        return f"{cause} Add capture that goes further."
