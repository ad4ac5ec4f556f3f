"""Layer: a source, and how it is laid over those before it."""

from __future__ import annotations

import math
import os
from dataclasses import KW_ONLY, dataclass
from typing import Any

from motiondb.control.blend.space import BlendSpace
from motiondb.control.layers.clips import Recording, on_body, recording, uncalibrated
from motiondb.control.layers.masks import Mask
from motiondb.control.layers.modules import (
    BlendModule,
    ClipModule,
    Function,
    FunctionModule,
    MatcherModule,
    Module,
)
from motiondb.control.layers.timed import Timed
from motiondb.control.matcher import Matcher
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitcher import Stitchable, motion_of, read_piece
from motiondb.joins.studies import study_of
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Plan

MODES = ("override", "add", "blend")

Source = Stitchable | BlendSpace | Matcher | Function


@dataclass(eq=False)
class Layer(Timed):
    """A source of motion, and how it is laid over the layers before it.

    The `source` is a piece as for `stitch`, a BlendSpace, a Matcher, or a function.

    The function takes an array of seconds since the layer's start, and gives some key joints by
    role, as (times, 3) from the ground root, and perhaps a "root" of x, z and radians. A live
    source is stepped with `control`: its parameters or its Intent.

    `override` takes the place of what is below by its weight, `blend` is averaged with it, and
    `add` adds its difference from `reference`, which is a clip or else its own first pose. `mask`
    names parts of the body or joints, and `feather` eases it along the spine.

    A clip plays at `tempo`, turned left by `turn_degrees`, once or in a `loop`. With `sync`, its
    steps keep time with those of the base. `weight`, `start`, `stop` and `fade_seconds` tell when.
    """

    source: Source
    _: KW_ONLY
    mode: str = "override"
    mask: Mask = "body"
    feather: bool = True
    reference: Stitchable | None = None
    tempo: float = 1.0
    turn_degrees: float = 0.0
    loop: bool = False
    sync: bool = False
    control: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mode not in MODES:
            raise MotiondbError(f"the mode is {self.mode!r}. {suggestion(str(self.mode), MODES)}")
        require_number("the tempo", self.tempo, 0.05, 20)
        require_number("the turn", self.turn_degrees, -360, 360)
        if self.reference is not None and self.mode != "add":
            raise MotiondbError("only a layer that adds has a reference. Set its mode to add.")
        self.capture: list[Database | Motion] = []
        self._reference = None if self.reference is None else self._taken_in(self.reference)[0]
        source, self._clip, self._open_ends = self.source, None, (False, False)
        if isinstance(source, BlendSpace | Matcher):
            self.capture.append(source.database)
            if self.mode == "add" and self.reference is None:
                raise MotiondbError(
                    "a live source has no first pose. Give a reference to add from."
                )
        elif not callable(source):
            self._clip, self._open_ends = self._taken_in(source)
        if self._clip is None and (self.loop or self.sync or self.tempo != 1 or self.turn_degrees):
            raise MotiondbError("only a clip takes loop, sync, a tempo or a turn. Leave them out.")
        if callable(source) and self.reference is not None:
            raise MotiondbError("a function gives what it adds. Leave the reference out.")
        self._prepared: dict[object, tuple[Any, Any]] = {}

    def _taken_in(self, piece: Stitchable) -> tuple[Motion, tuple[bool, bool]]:
        """Its motion, which joins the capture, and whether each of its ends is open."""
        if isinstance(piece, str | os.PathLike):
            piece = read_piece(piece)
        if not isinstance(piece, Plan | Excerpt | Motion):
            remedy = "Give a Motion, a Plan, a file's name, a BlendSpace, a Matcher or a function."
            raise MotiondbError(f"a {type(piece).__name__} is no source. {remedy}")
        if isinstance(piece, Plan):
            self.capture.append(piece.database)
        self.capture.append(motion := motion_of(piece))
        if isinstance(piece, Excerpt):
            return motion, (piece.start is None, piece.stop is None)
        return motion, (False, False)

    def _modules(self, body: Motion, *, base: bool) -> tuple[Module, Module | None]:
        """New ones to play it and its reference with, on the skeleton of `body`."""
        key = body.skeleton, self.loop, self.sync, self.turn_degrees, base
        if key not in self._prepared:
            self._prepared[key] = self._recordings(body, base)
        own, less = (one and ClipModule(one, float(self.tempo)) for one in self._prepared[key])
        if isinstance(source := self.source, BlendSpace | Matcher):
            skeleton = self.capture[-1].skeleton
            if not skeleton.same_joints(body.skeleton):
                cause = "a live source must have the base's skeleton."
                raise MotiondbError(f"{cause} Build its database with that --skeleton.")
            own = MatcherModule(source) if isinstance(source, Matcher) else BlendModule(source)
        elif callable(source):
            own = FunctionModule(source, body.skeleton)
        return own, less

    def _recordings(self, body: Motion, base: bool) -> tuple[Recording | None, Recording | None]:
        given = (
            one and (one if base else uncalibrated(one)) for one in (self._clip, self._reference)
        )
        clip, less = (one and on_body(one, body) for one in given)
        turn = math.radians(self.turn_degrees)
        ends = (False, False) if less and len(less) > 1 else self._open_ends  # they go in step
        own = (
            recording(clip, loop=self.loop, sync=self.sync, turn=turn, open_ends=ends)
            if clip
            else None
        )
        if less is not None:
            moving = len(less) > 1
            return own, recording(less, loop=self.loop, sync=self.sync and moving, turn=turn)
        if own is None or self.mode != "add":
            return own, None
        return own, own.held(study_of(own.motion).performed.start)
