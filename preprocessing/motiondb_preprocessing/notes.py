"""What a build tells of the files that it guessed about or skipped."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from motiondb.errors import MotiondbError, warn
from motiondb.files import clip_file
from motiondb_preprocessing.surveys import (
    FILE,
    Asked,
    Failed,
    Surveyed,
)


@dataclass
class Notes:
    """What the build guessed or skipped. `files` are the sources as the user named them."""

    files: Mapping[str, Path]
    strict: bool
    said: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.said.append(text)
        warn(text)

    def named(self, message: str, asked: Asked) -> str:
        return message.replace(FILE, str(clip_file(self.files[asked.name])[0]))

    def path_of(self, one: Surveyed) -> Path:
        """As the user would name it."""
        given = self.files[one.asked.name]
        return clip_file(given)[0].with_name(one.path.name) if one.source else given

    def failure(self, failed: Failed, asked: Asked) -> str:
        if self.strict:
            raise MotiondbError(self.named(failed.message, asked))
        return self.named(failed.message, asked)

    def skipped(self, failures: Sequence[str], any_left: bool) -> None:
        if not any_left:
            raise MotiondbError(failures[0])
        for failure in failures:
            self.add(f"skipped {failure}")


def some(names: Sequence[object]) -> str:
    return f"{names[0]}" + (f" (and {len(names) - 1} more)" if len(names) > 1 else "")
