"""A node of an X3D file, and its fields as numbers in metres and radians."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

LARGEST = 1e9  # of any number: it keeps products finite in single precision


@dataclass
class File:
    """What holds for all the nodes of one file."""

    path: Path
    version: int = 3
    metres: float = 1.0
    radians: float = 1.0


@dataclass(eq=False)
class Element:
    """A USE is the very element that it names, so each child comes with its containerField."""

    tag: str
    fields: dict[str, str]
    file: File
    line: int
    children: list[tuple[str, Element]] = field(default_factory=list, repr=False)
    shown: list[Element] = field(default_factory=list, repr=False)  # the children that are drawn
    source: Path | bytes | None = None  # what its url leads to, if that is there

    def error(self, cause: str, remedy: str = "Correct it, or export it again.") -> MotiondbError:
        return MotiondbError(f"{self.tag:.40} {cause}. {remedy}", self.file.path, self.line)

    def warn(self, message: str) -> None:
        warn(f"{self.tag:.40} {message}", self.file.path, self.line)

    def all(self, *tags: str) -> list[Element]:
        return [child for _, child in self.children if child.tag in tags]

    def first(self, *tags: str) -> Element | None:
        return next(iter(self.all(*tags)), None)

    def held(self, *containers: str) -> Element | None:
        return next((child for name, child in self.children if name in containers), None)

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip().strip('"')

    def flag(self, name: str, usual: bool = True) -> bool:
        if (text := self.text(name).lower()) not in ("", "true", "false"):
            raise self.error(f"has {text[:20]!r} for {name}", "Write true or false.")
        return text == "true" if text else usual

    def rows(self, name: str, width: int) -> Floats:
        """(count, width), and empty if the field is absent."""
        words = self.fields.get(name, "").replace(",", " ").split()
        try:
            values = np.array(words, float)
        except ValueError:
            values = np.array([np.nan])
        if not (np.abs(values) <= LARGEST).all():
            word = next(word for word in words if not _is_number(word))
            raise self.error(f"has {word[:20]!r} in {name}, which is no usable number")
        if len(values) % width:
            raise self.error(f"has {len(values)} numbers in {name}, which takes {width} at a time")
        return values.reshape(-1, width)

    def vector(self, name: str, usual: Sequence[float]) -> Floats:
        if len(rows := self.rows(name, len(usual))) > 1:
            raise self.error(f"has {rows.size} numbers in {name}, which takes {len(usual)}")
        return rows[0] if len(rows) else np.array(usual, float)

    def number(self, name: str, usual: float) -> float:
        return float(self.vector(name, [usual])[0])

    def lengths(self, name: str, usual: Sequence[float] = (0, 0, 0)) -> Floats:
        return self.vector(name, [one / self.file.metres for one in usual]) * self.file.metres

    def points(self, name: str) -> Floats:
        return self.rows(name, 3) * self.file.metres

    def integers(self, name: str) -> Ints:
        values = self.rows(name, 1)[:, 0]
        if len(broken := values[values % 1 != 0]):
            raise self.error(f"has {broken[0]:g} in {name}, which takes whole numbers")
        return values.astype(np.int64)

    def require_below(self, name: str, indices: Ints, count: int) -> Ints:
        if len(beyond := indices[(indices < 0) | (indices >= count)]):
            raise self.error(
                f"has {beyond[0]} in {name}, but there are {count} values to pick from"
            )
        return indices

    def turns(self, rows: Floats) -> Floats:
        """Axes and angles (..., 4) as matrices. No axis is no turn."""
        angles = rows[..., 3] * self.file.radians * rows[..., :3].any(axis=-1)
        return rot.to_matrix(rot.normalized(rot.about(rot.normalized(rows[..., :3]), angles)))

    def turn(self, name: str) -> Floats:
        return self.turns(self.vector(name, (0, 0, 1, 0))) if name in self.fields else np.eye(3)

    @cached_property
    def own_matrix(self) -> Floats:
        return self.matrix()

    def matrix(
        self, turn: Floats | None = None, shift: Floats | None = None, scale: Floats | None = None
    ) -> Floats:
        """A Transform's 4 by 4 matrix, with any of these in place of its own fields.

        With turns (..., 3, 3) or shifts (..., 3), there is one for each.
        """
        turn = self.turn("rotation") if turn is None else turn
        shift = self.lengths("translation") if shift is None else shift
        scale = self.vector("scale", (1, 1, 1)) if scale is None else scale
        axes, centre = self.turn("scaleOrientation"), self.lengths("center")
        linear = turn @ (axes * scale) @ axes.T
        place = shift + centre - linear @ centre
        matrix = np.tile(np.eye(4), (*place.shape[:-1], 1, 1))
        matrix[..., :3, :3], matrix[..., :3, 3] = linear, place
        return matrix


def moved(matrices: Floats, points: Floats) -> Floats:
    """Points (..., 3) through matrices (..., 4, 4)."""
    return (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]


def _is_number(word: str) -> bool:
    try:
        return abs(float(word)) <= LARGEST
    except ValueError:
        return False
