"""Looks: the colours and the build of the built-in person."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.errors import require_number
from motiondb.formats.colours import named_colour


@dataclass(frozen=True, kw_only=True)
class Looks:
    """The built-in person's colours, like '#e9b44c' or 'teal', and its `build`.

    That is from 0 (slight) to 1 (broad).
    """

    skin: str = "#d9a584"
    eyes: str = "#5b7f6a"
    brows: str = "#4a3223"
    top: str = "#3f6f9e"
    trousers: str = "#33384a"
    shoes: str = "#e8e4dc"
    build: float = 0.4

    def __post_init__(self) -> None:
        for colour in (self.skin, self.eyes, self.brows, self.top, self.trousers, self.shoes):
            named_colour(colour)
        require_number("the build", self.build, 0, 1)
