"""The line of action, and the side of it that the film has taken.

A side is 1 where the camera is to the left of the line as it runs, -1 to its right, 0 for none.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.stage.silhouettes import Silhouette

ON_LINE = np.radians(2)  # a camera this near to the line is on neither side
OFF_LINE = np.radians(12)  # a chosen bearing is at least this clearly on its side
TRAVEL_SPEED = 0.2  # statures a second; any slower is no direction of travel
_TRAVEL_SECONDS = 0.5  # each way; about a stride in all, so that its sway cancels


@dataclass(frozen=True)
class Line:
    """It runs from the first figure to the second if `joins`, and else the way that they travel."""

    figures: tuple[Silhouette, ...]
    joins: bool

    def ways(self, times: Floats) -> ground.Planar:
        """Ground vectors along it, which are 0 while there is no line."""
        if self.joins:
            first, second = (figure.middle(times) for figure in self.figures)
            return ground.planar((second - first)[:, ::2])
        moved = self._places(times + _TRAVEL_SECONDS) - self._places(times - _TRAVEL_SECONDS)
        least = 2 * _TRAVEL_SECONDS * TRAVEL_SPEED * self.figures[0].build.stature
        return np.where(np.abs(moved) > least, moved, 0)

    def side_of(self, place: Floats, time: float) -> int:
        times = np.array([time])
        seen = (ground.planar(place[::2]) - self._places(times)) * np.conj(self.ways(times))
        return int(sides(np.angle(seen))[0])

    def _places(self, times: Floats) -> ground.Planar:
        return ground.planar(np.mean([f.middle(times)[:, ::2] for f in self.figures], axis=0))


def sides(turns: Floats) -> Floats:
    """Of headings that are counted from the line's own."""
    return np.sign(np.sin(turns)) * (np.abs(np.sin(turns)) > np.sin(ON_LINE))


class Continuity:
    """Whom each shot showed, and where its camera was at the end, wherever a move had taken it."""

    def __init__(self) -> None:
        self._shots: list[tuple[tuple[Silhouette, ...], Floats, float]] = []

    def note(self, figures: list[Silhouette], place: Floats, time: float) -> None:
        self._shots.append((tuple(figures), place, time))

    def line_for(self, figures: list[Silhouette]) -> Line:
        """Someone alone keeps the line to whoever last shared a shot with them."""
        if len(figures) == 1:
            pairs = (shown for shown, *_ in reversed(self._shots) if len(shown) == 2)
            figures = list(next((pair for pair in pairs if figures[0] in pair), figures))
        return Line(tuple(figures), len(figures) == 2)

    def side_for(self, line: Line) -> int:
        """The side of the last shot of these people that was not along the line.

        A shot of one of a pair counts even before they share one: it shows which way they look.
        """
        own = set(line.figures)
        for shown, place, time in reversed(self._shots):
            if not (own <= set(shown) or (line.joins and own >= set(shown))):
                continue  # a cutaway
            if (side := line.side_of(place, time)) or not line.ways(np.array([time]))[0]:
                return side
        return 0
