"""Shot: what a director asks of the camera."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.stage.checks import LATEST_SECONDS

PAIR_KINDS = ("two-shot", "over-the-shoulder")
KINDS = ("follow", "orbit", "fixed", *PAIR_KINDS)
SIZES = ("extreme-close-up", "close-up", "medium-close-up", "medium", "medium-long", "full", "long")


# The least, the most, the unit, and whether it may be left to the solver.
_NUMBERS = {
    "start": (0, LATEST_SECONDS, "seconds", False),
    "angle": (-360, 360, "degrees", True),
    "pitch": (-60, 80, "degrees", True),  # any steeper, and a pan would spin the picture
    "focal_mm": (12, 600, "mm", True),
    "orbit_degrees": (-360, 360, "degrees a second", False),
    "ease_seconds": (0, LATEST_SECONDS, "seconds", False),
}


@dataclass(frozen=True, kw_only=True)
class Shot:
    """How to film from `start` seconds until the next shot. What is None is chosen for you.

    `kind` is follow, orbit, fixed (a tripod that pans, and zooms to hold a `size`), two-shot or
    over-the-shoulder. `subject` is a name, a number from 1, or None for everyone. `other` is the
    second person of a two-shot, or the one whose shoulder we look over.

    `size` says how much the picture's height spans at the subject's distance. It is measured on
    the standing body, so a squat does not change it. The picture holds 0.7 of the head in an
    extreme-close-up, and reaches down to the shoulders in a close-up, the chest in a
    medium-close-up, the waist in a medium shot and the knees in a medium-long one. A number is
    the share of the picture's height that the standing body takes: full is 0.8 and long is 0.4.

    `screen` is where the subject's mark lands, in shares from the left and from the top. The mark
    is the pelvis where the whole body fits (full, long, no size, or a number up to 1), and else
    the point between the eyes. Several subjects have the mean of their marks.

    `angle` is the camera's place in degrees around the subject: 0 in front, and positive to the
    subject's left. In a two-shot, 0 is square to the line between the two. Over a shoulder, 0 is
    along that line. `pitch` is how many degrees the camera looks down on the mark.

    `ease_seconds` is how long the move from the shot before takes, and 0 is a cut. `cross_line`
    lets a cut cross the line of action. `orbit_degrees` is per second, to the subject's left.
    """

    start: float = 0.0
    kind: str = "follow"
    subject: str | int | None = None
    other: str | int | None = None
    size: str | float | None = None
    angle: float | None = None
    pitch: float | None = None
    screen: tuple[float, float] | None = None
    focal_mm: float | None = None
    orbit_degrees: float = 20.0
    ease_seconds: float = 0.0
    cross_line: bool = False

    def __post_init__(self) -> None:
        plain: dict[str, object] = {"kind": _word("kind", self.kind, KINDS)}
        for name, (least, most, unit, optional) in _NUMBERS.items():
            if (value := getattr(self, name)) is not None or not optional:
                plain[name] = require_number(name, value, least, most, unit)
        if isinstance(self.size, Real) and not isinstance(self.size, bool):
            plain["size"] = require_number("size", self.size, 0.01, 20, "picture heights")
        elif self.size is not None:
            plain["size"] = _word("size", self.size, SIZES)
        if self.screen is not None:
            plain["screen"] = _screen(self.screen)
        plain |= {name: _person(name, getattr(self, name)) for name in ("subject", "other")}
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        if not isinstance(self.cross_line, bool):
            raise MotiondbError(f"cross_line is {self.cross_line!r}. Give true or false.")
        if self.other is not None and self.kind not in PAIR_KINDS:
            raise MotiondbError(
                f"a shot of kind {self.kind} has no `other`. "
                f"Leave it out, or use {' or '.join(PAIR_KINDS)}."
            )
        if self.other is not None and self.other == self.subject:
            raise MotiondbError(f"subject and other are both {self.other!r}. Name two people.")


def _word(name: str, value: object, known: Sequence[str]) -> str:
    if not isinstance(value, str):
        raise MotiondbError(f"{name} is {value!r}. Use one of: {', '.join(known)}.")
    letters = re.sub(r"[\s_-]", "", value.lower())
    for word in known:
        if word.replace("-", "") == letters:
            return word
    raise MotiondbError(f"no shot {name} {value!r}. {suggestion(value, known)}")


def _screen(value: object) -> tuple[float, ...]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise MotiondbError(
            f"screen is {value!r}. Give shares from the left and from the top, like [0.33, 0.4]."
        )
    return tuple(
        require_number(f"screen {axis}", share, 0, 1, f"picture {unit}")
        for axis, unit, share in zip("xy", ("widths", "heights"), value, strict=True)
    )


def _person(name: str, value: object) -> str | int | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise MotiondbError(f"{name} is {value!r}. Give a name, or a number from 1.")
    return int(value)
