"""What is refused before a command begins: flags that do not go together, and senseless numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import typer

from motiondb.errors import MotiondbError, require_between

SIGNED = "DEGREES"  # the metavar of the only numbers that may be negative
# A body to retarget onto, and one to show. Spelling alone would not suggest one for the other.
_AKIN = {"--skeleton": "--character", "--character": "--skeleton"}


class UsageError(typer.TyperException):
    """Exit status 2. A value or a file that is refused is a MotiondbError instead."""


def cause_of(error: Any) -> str:
    """A usage error, ours or typer's, as a sentence."""
    akin = _AKIN.get(getattr(error, "option_name", ""))
    if akin and any(akin in one.opts for one in error.ctx.command.params):
        error.possibilities = [akin]
    cause = getattr(error, "format_message", error.__str__)().replace("Value error, ", "")
    return f"{cause}{'' if cause.endswith(('.', '?', ')')) else '.'}"


def only_for(what: str, there: object, flags: Mapping[str, object], remedy: str = "") -> None:
    """Refuse any of `flags` that is given, unless `what` they are for is `there`."""
    if not there and (flag := _first_given(flags)):
        raise UsageError(f"{flag} is for {what}. {remedy or 'Give that too, or leave it out.'}")


def not_with(what: str, there: object, flags: Mapping[str, object], remedy: str = "") -> None:
    """Refuse any of `flags` that is given, if `what` is `there`."""
    if there and (flag := _first_given(flags)):
        raise UsageError(f"{flag} does not go with {what}. {remedy or 'Leave out one.'}")


def _first_given(flags: Mapping[str, object]) -> str | None:
    """A number is given even if it is 0."""
    return next((flag for flag, own in flags.items() if own or type(own) in (int, float)), None)


def between(least: int, most: int) -> Callable[..., int | None]:
    """An option's callback. typer's own `min` and `max` would make it a matter of usage."""

    def checked(param: typer.CallbackParam, value: int | None) -> int | None:
        if value is not None:
            require_between(param.opts[0], value, least, most)
        return value

    return checked


def sensible(_: object, option: Any, value: object) -> object:
    """The callback of every other option. Narrower limits are left to the library."""
    least = -math.inf if option.metavar == SIGNED else 0
    if isinstance(value, int | float) and not (least <= value and abs(value) < math.inf):
        wanted = "a finite number" if least else "a finite number that is not negative"
        raise MotiondbError(f"{option.opts[0]} is {str(value).removesuffix('.0')}. Give {wanted}.")
    return value
