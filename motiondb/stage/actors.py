"""Actor and Prop: who and what is in a picture."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from motiondb.control.layers.timed import Timed, Weight
from motiondb.errors import MotiondbError, require_number, require_type
from motiondb.files import PathLike
from motiondb.kernels import Numbers
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Plan
from motiondb.plan.targets import MAX_PATH_METRES
from motiondb.stage.checks import (
    FACINGS,
    LATEST_SECONDS,
    require_file,
    require_numbers,
    require_place,
)
from motiondb.stage.person.looks import Looks


@dataclass(frozen=True, eq=False)
class Actor:
    """A motion on a `character` file, or else on a mannequin of this `colour`.

    A character is sized to the motion's legs, so that it treads the same path. `rig` is a rig file
    for it, and `morphs` weigh its morph targets by name, as a layer's weight does. It begins at
    `place` (metres on the source's ground axes) with `facing` (degrees), or else as the motion
    does, and `skip_seconds` into the motion. With an `opacity` below 1 it is a ghost.
    """

    motion: Motion | Plan
    _: KW_ONLY
    character: PathLike | Looks | None = None
    name: str | None = None
    colour: str | None = None
    opacity: float = 1.0
    place: Numbers | None = None
    facing: float | None = None
    skip_seconds: float = 0.0
    morphs: Mapping[str, Weight] = field(default_factory=dict)
    rig: PathLike | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.motion, Plan):
            require_type(self.motion, Motion, "Give one from load or stitch, or a Plan.")
        require_number("opacity", self.opacity, 0, 1)
        require_number("skip_seconds", self.skip_seconds, 0, LATEST_SECONDS)
        if self.place is not None:
            require_place(self.place)
        if self.facing is not None:
            require_number("facing", self.facing, *FACINGS)
        if not isinstance(self.character, Looks):
            require_file("the character", self.character, optional=True)
        require_file("the rig", self.rig, optional=True)
        require_type(self.morphs, Mapping, "Give morphs like {'Smile': 1}.")
        for weight in self.morphs.values():
            Timed(weight=weight)


@dataclass(frozen=True, eq=False)
class Prop:
    """A glTF `file`, or a `box` of this width, height and depth in metres that stands on its base.

    It is at `place` (metres on the source's ground axes), `height` above the floor, with `facing`
    (degrees). With a `joint`, that joint of the actor `held_by` carries it, and it is placed from
    there as the body stands in a T-pose. A `stand_in` is not drawn: it stands for something in the
    background, which hides actors and takes their shadows.
    """

    file: PathLike | None = None
    _: KW_ONLY
    box: Numbers | None = None
    place: Numbers = (0.0, 0.0)
    height: float = 0.0
    facing: float = 0.0
    scale: float = 1.0
    joint: str | None = None
    held_by: str | int = 1
    stand_in: bool = False

    def __post_init__(self) -> None:
        if (self.file is None) == (self.box is None):
            raise MotiondbError("a prop is a file or a box. Give one of the two.")
        require_file("the prop", self.file, optional=True)
        if self.box is not None:
            require_numbers(
                "the box", self.box, "width, height and depth", 1e-4, MAX_PATH_METRES, 3
            )
        require_number("height", self.height, -MAX_PATH_METRES, MAX_PATH_METRES)
        require_number("scale", self.scale, 1e-6, 1e6)
        require_place(self.place)
        require_number("facing", self.facing, *FACINGS)
        require_type(self.stand_in, bool, "Give stand_in as true or false.")
        if self.joint is None and self.held_by != 1:
            raise MotiondbError("a prop that is held needs a joint. Give one like right_wrist.")
