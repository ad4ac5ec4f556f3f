"""Hair: the few settings that give a head its hair."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.formats.colours import named_colour

# Each style's usual length in metres, and its usual stiffness.
STYLES = {
    "short": (0.07, 0.7),
    "bob": (0.25, 0.45),
    "long": (0.46, 0.3),
    "ponytail": (0.3, 0.35),
    "curly": (0.3, 0.55),
}
LENGTH_METRES = (0.02, 0.8)
STRANDS = (50, 5000)


@dataclass(frozen=True, kw_only=True)
class Hair:
    """`length` is in metres on an adult: from the top of the head, or of a ponytail from its tie.

    `stiffness` is from 0 (limp) to 1 (lacquered). Left out, both are the style's own. `colour` is
    like '#4a3223' or 'peru'. `strands` is how many guides are simulated; the rest follow those.
    """

    style: str = "bob"
    length: float | None = None
    stiffness: float | None = None
    colour: str = "#4a3223"
    strands: int = 500

    def __post_init__(self) -> None:
        if not isinstance(self.style, str) or self.style not in STYLES:
            remedy = suggestion(str(self.style), STYLES)
            raise MotiondbError(f"the hair's style is {self.style!r:.40}. {remedy}")
        if self.length is not None:
            require_number("the hair's length", self.length, *LENGTH_METRES)
        if self.stiffness is not None:
            require_number("the hair's stiffness", self.stiffness, 0, 1)
        if require_number("the number of strands", self.strands, *STRANDS) % 1:
            raise MotiondbError(f"the number of strands is {self.strands}. Give a whole number.")
        named_colour(self.colour)

    @property
    def metres(self) -> float:
        return float(STYLES[self.style][0] if self.length is None else self.length)

    @property
    def firmness(self) -> float:
        return float(STYLES[self.style][1] if self.stiffness is None else self.stiffness)
