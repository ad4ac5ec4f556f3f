"""Plan: an edit list that `stitch` turns into motion."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np

from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_between, suggestion
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import signals
from motiondb.plan.hits import Mark, Obstacle, Pose, Reach, Rule
from motiondb.plan.inserts import Insert
from motiondb.plan.stick import Stick
from motiondb.plan.targets import MAX_SECONDS, Checked, CurveTarget, PathTarget
from motiondb.plan.view import KeypointTarget, View

METHODS = ("wavelet", "crossfade", "inertialize", "cut")
LIVE = "live"  # the method of a plan from `match`: joined as the Matcher does, from the past alone
MAX_METRES = 1e9  # as for a number in a table; far beyond it, the arithmetic overflows
EASING_SECONDS = 0.1  # changes of tempo and steering within a piece are blurred this much

_Array = TypeVar("_Array", Bools, Ints)


@dataclass(frozen=True)
class JoinSettings(Checked):
    """How pieces are joined. A join reaches `window_seconds` to each side of its seam.

    `planting` is the share of the capture's own foot slide that is taken out as well.
    """

    method: str = "wavelet"
    window_seconds: float = 0.4
    foot_planting: bool = True
    planting: float = 0.0

    def __post_init__(self) -> None:
        if self.method not in (*METHODS, LIVE):
            raise MotiondbError(f"no method '{self.method}'. {suggestion(self.method, METHODS)}")
        require_between("the window", self.window_seconds, 0.02, 2, "seconds")
        require_between("planting", self.planting, 0, 1)


@dataclass(frozen=True)
class Piece(Checked):
    """The seconds `start` to `stop` of a source file.

    `tempo` (times the captured speed) and `steer` (degrees/s added, to the left) hold a value for
    each `step_seconds` of the result, and the last one holds on. `along` is how many metres along
    the plan's path the piece begins. `probability` and `distance_cm` explain the jump into it.
    One that is `kept` plays exactly as it is. Its `origin` may also be one of the plan's inserts,
    or the result of its earlier plan. In a live plan, `push` is m/s added to the root's velocity,
    to the left and forwards, for each step, and `reason` tells why the piece was jumped to.
    """

    source: str
    start: float
    stop: float
    mirrored: bool = False
    sha256: str | None = None
    tempo: tuple[float, ...] = (1.0,)
    steer: tuple[float, ...] = (0.0,)
    along: float | None = None
    probability: float | None = None
    distance_cm: float | None = None
    kept: bool = False
    origin: Literal["database", "insert", "earlier"] = "database"
    reason: str | None = None
    push: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.stop <= self.start + MAX_SECONDS:
            cause = f"'{self.source}' is played from {self.start:g} to {self.stop:g} s."
            raise MotiondbError(
                f"{cause} Give a start of 0 or more, and a stop within an hour of it."
            )
        if not self.tempo or not self.steer:
            raise MotiondbError("tempo or steer is empty. Give a value, or leave it out.")
        for tempo in self.tempo:
            require_between("a tempo", tempo, 0.1, 10)
        for steer in self.steer:
            require_between("steering", steer, -3600, 3600, "degrees/s")
        for push in self.push:
            require_between("a push", math.hypot(*push), 0, 1000, "m/s")

    def rates(self, fps: float, step_seconds: float) -> Floats:
        """(frames of the result, 4): the tempo, the steering in radians/s, and the push in m/s."""
        span = (self.stop - self.start) * fps
        most = int(span / min(self.tempo)) + 2
        steps = ((np.arange(most) + 0.5) / (step_seconds * fps)).astype(int)
        tempo, steer, push = (
            np.take(values, steps, axis=0, mode="clip")
            for values in (self.tempo, self.steer, self.push or [(0.0, 0.0)])
        )
        count = int(np.abs(np.cumsum(tempo) - span).argmin()) + 1
        return np.column_stack([tempo, np.radians(steer), push])[:count]

    def timing(self, fps: float, step_seconds: float) -> tuple[Floats, Floats]:
        """The source's frames since `start` (n + 1,) and radians steered (n,), over n frames."""
        tempo, steer = self.rates(fps, step_seconds).T[:2]
        both = np.column_stack([tempo - 1, steer / fps])
        both = signals.smooth(both, EASING_SECONDS * fps, level_ends=True)
        return np.concatenate([[0], np.cumsum(1 + both[:, 0])]), both[:, 1]


@dataclass(frozen=True)
class Fit(Checked):
    """How well one thing that was asked for was met. `misses` say where and why it was not.

    `notes` tell what was mended in the request.
    """

    name: str
    unit: str
    error: float
    worst: float
    misses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Which frames of `database` play, at what tempo, steered how, and why.

    The result starts at `place` (metres, on the source's ground axes) with `facing` (degrees),
    unless it follows a path. `fits` tell how well the query was met when the plan was made. `scale`
    is the size of the body that it is for, beside the database's. A plan from a video has the
    `view` in which the result lies on the person. To edit one, use
    `dataclasses.replace(plan, pieces=...)`, or change its file.
    """

    # docs/formats.md tells what each field holds, under the same name.
    database: Database
    pieces: tuple[Piece, ...]
    fps: float
    floor: float
    step_seconds: float
    place: tuple[float, float] = (0.0, 0.0)
    facing: float = 0.0
    joins: JoinSettings = field(default_factory=JoinSettings)
    path: PathTarget | None = None
    curves: tuple[CurveTarget, ...] = ()
    nudge_degrees: float = 0.0
    fits: tuple[Fit, ...] = ()
    fit: bool = False
    marks: tuple[Mark, ...] = ()
    poses: tuple[Pose, ...] = ()
    reaches: tuple[Reach, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    rules: tuple[Rule, ...] = ()
    inserts: tuple[Insert, ...] = ()
    scale: float = 1.0
    earlier: Plan | None = None
    stick: Stick | None = None
    legs: tuple[tuple[float, ...], ...] = ()
    view: View | None = None
    keypoints: KeypointTarget | None = None

    def __post_init__(self) -> None:
        if not self.pieces:
            raise MotiondbError("the plan has no pieces. Give at least one.")
        require_between("the plan's fps", self.fps, 1, 1000)
        require_between("step_seconds", self.step_seconds, 0.001, MAX_SECONDS)
        require_between("the plan's scale", self.scale, 1e-6, 1e6)
        require_between("nudge_degrees", self.nudge_degrees, 0, 45)
        lengths: dict[str, list[float | None]] = {
            "floor": [self.floor],
            "place": [*self.place],
            "along": [piece.along for piece in self.pieces],
            "reach": [self.path.reach] if self.path else [],
            "a path's point": [x for point in self.path.points for x in point] if self.path else [],
        }
        for name, values in lengths.items():
            for value in filter(None, values):
                require_between(name, value, -MAX_METRES, MAX_METRES, "metres")
        if 0 < self.nudge_degrees < 0.001:
            raise MotiondbError("nudge_degrees is too small to use. Give 0, or 0.001 and more.")
        inserted = [insert.name for insert in self.inserts]
        for number, piece in enumerate(self.pieces, 1):
            try:
                if piece.origin == "database":
                    self.locate(piece)
                elif not (piece.source in inserted if piece.origin == "insert" else self.earlier):
                    raise MotiondbError(
                        f"the plan has no {piece.origin} '{piece.source}'. Remove it."
                    )
            except MotiondbError as error:
                raise MotiondbError(f"piece {number}: {error}") from None
        for name in (pose.name for pose in self.poses if pose.name not in inserted):
            raise MotiondbError(f"the pose '{name}' has no insert. {suggestion(name, inserted)}")

    def __repr__(self) -> str:
        return f"<Plan: {len(self.pieces)} pieces>"

    def lengths(self) -> list[int]:
        """How many frames of the result each piece gives."""
        return [len(piece.timing(self.database.fps, self.step_seconds)[1]) for piece in self.pieces]

    def whole_clips(self) -> Bools:
        """(frames,): true where the result plays a piece that is `kept` as it is."""
        own = np.repeat([piece.kept for piece in self.pieces], self.lengths())
        return self._with_earlier(own, Plan.whole_clips)

    def frames(self) -> Ints:
        """(frames,): the database's nearest frame to each of the result's, or -1 if it has none."""
        db, played = self.database, []
        for piece in self.pieces:
            offsets = piece.timing(db.fps, self.step_seconds)[0][:-1]
            own = self.locate(piece) + offsets if piece.origin == "database" else 0 * offsets - 1
            played.append(np.rint(own).astype(int))
        return self._with_earlier(np.minimum(np.concatenate(played), len(db) - 1), Plan.frames)

    def _with_earlier(self, values: _Array, of: Callable[[Plan], _Array]) -> _Array:
        """With the earlier plan's values for the frames that are its."""
        if self.earlier is not None:
            earlier, start = of(self.earlier), 0
            for piece, count in zip(self.pieces, self.lengths(), strict=True):
                if piece.origin == "earlier":
                    frames = round(piece.start * self.database.fps) + np.arange(count)
                    values[start : start + count] = earlier.take(frames, mode="clip")
                start += count
        return values

    def locate(self, piece: Piece) -> float:
        """The frame of the database at which `piece` starts, which may be fractional."""
        db = self.database
        clip = db.clip(piece.source, mirrored=piece.mirrored, sha256=piece.sha256)
        last = clip.first_second + (clip.stop - clip.start) / db.fps
        if piece.start < clip.first_second - 1 / db.fps or piece.stop > last + 1 / db.fps:
            cause = (
                f"the database holds '{clip.source}' from {clip.first_second:.3f} to {last:.3f} s."
            )
            raise MotiondbError(f"{cause} Keep start and stop within that.")
        offset = max(piece.start - clip.first_second, 0) * db.fps
        offset = round(offset) if abs(offset - round(offset)) < 1e-3 else offset
        return min(clip.start + offset, clip.stop - 1)
