"""Output: the kind of file that a film goes into, with its size, its rate and its times."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError, require_number
from motiondb.files import PathLike, check_output
from motiondb.formats.sound import Sound
from motiondb.kernels import Bytes
from motiondb.motion.motion import Motion
from motiondb.plan.targets import MAX_SECONDS
from motiondb.progress import tell
from motiondb.render import stick_figure
from motiondb.render.ffmpeg import import_av
from motiondb.render.footage import Footage
from motiondb.render.movies import write_movie
from motiondb.render.sheets import TILE_SHAPE, sheet_tile, write_sheet, write_still
from motiondb.render.sizes import USUAL_TILES, Size, is_whole, require_tiles
from motiondb.stage.checks import LATEST_SECONDS

FILM_SUFFIXES = (".mp4", ".gif", ".png")
SIDE_PIXELS = (16, 4096)  # at least and at most
USUAL_SIZES = {".mp4": (1280, 720), ".gif": (640, 360), ".png": (1280, 720)}
USUAL_RATES = {".mp4": 30.0, ".gif": 25.0, ".png": 30.0}
WIDE_TILE_PIXELS = 480


@dataclass(frozen=True)
class Output:
    """What is None is chosen to suit the file. It refuses what cannot be written when made.

    A sheet that is `composed` has pictures of a movie's shape, which its shots were meant for.
    """

    path: PathLike
    size: Size | None = None
    fps: float | None = None
    frames: int | None = None
    at: float | None = None
    inputs: Sequence[PathLike] = ()
    composed: bool = False

    def __post_init__(self) -> None:
        if (suffix := self.suffix) == ".mp4":
            import_av("an .mp4 (unlike a .gif)", self.path)
        if self.size is not None:
            sides = self.size if isinstance(self.size, tuple | list) else ()
            if len(sides) != 2 or not all(is_whole(side, *SIDE_PIXELS) for side in sides):
                remedy = "Give a width and a height, each from {} to {} pixels.".format(
                    *SIDE_PIXELS
                )
                raise MotiondbError(f"the size is {self.size!r:.40}. {remedy}")
        if self.fps is not None:
            require_number("fps", self.fps, 1, 240)
        if self.frames is not None:
            require_tiles(self.frames)
        if self.at is not None:
            require_number("the time of the still", self.at, 0, LATEST_SECONDS)
            if suffix != ".png" or self.frames is not None:
                raise MotiondbError("a still is a .png with no frames. Leave out one of them.")

    @property
    def suffix(self) -> str:
        return check_output(self.path, FILM_SUFFIXES, self.inputs)

    @property
    def is_movie(self) -> bool:
        return self.suffix != ".png"

    @property
    def _tiles(self) -> int:
        return 0 if self.is_movie or self.at is not None else self.frames or USUAL_TILES

    @property
    def _shape(self) -> float:
        width, height = USUAL_SIZES[".mp4"]
        return width / height if self.composed else TILE_SHAPE

    def picture_size(self, footage: Footage | None, *, alone: bool) -> Size:
        """Of each picture. A background keeps its own shape, and in a still or .mp4 its size."""
        if self._tiles and (self.size or (alone and not footage and not self.composed)):
            width, height = sheet_tile(self._tiles, self.size, self._shape)
            shape = self._shape if self.composed else width / height
            shape = footage.size[0] / footage.size[1] if footage else shape
            return min(width, round(height * shape) or 1), min(height, round(width / shape) or 1)
        if self.size:
            return int(self.size[0]), int(self.size[1])
        width, height = footage.size if footage else USUAL_SIZES[self.suffix]
        most = USUAL_SIZES[".gif"][0] if self.suffix == ".gif" else SIDE_PIXELS[1]
        most = max(WIDE_TILE_PIXELS, USUAL_SIZES[".png"][0] // self._tiles) if self._tiles else most
        factor = min(1, most / max(width, height))
        return max(round(width * factor), 1), max(round(height * factor), 1)

    def rate(self, motion: Motion, footage: Footage | None) -> float:
        usual = USUAL_RATES[self.suffix]
        if footage and footage.fps and self.suffix == ".mp4" and 20 < footage.fps <= 240:
            usual = footage.fps
        elif 20 < motion.fps < usual:  # as 24 or 25, which are meant
            usual = motion.fps
        return self.fps or usual

    def times(self, seconds: float, rate: float, frame_seconds: float) -> Sequence[float]:
        if self.at is not None:
            if self.at > seconds:
                raise MotiondbError(
                    f"the still is at {self.at:g} s. Give a time up to {seconds:g}."
                )
            return [self.at]
        if self._tiles:
            last = max(round(seconds / frame_seconds) - 1, 0)
            return (np.unique(np.linspace(0, last, self._tiles).round()) * frame_seconds).tolist()
        if seconds > MAX_SECONDS + 1:
            cause = f"the motion lasts {seconds:,.0f} s, over the limit of {MAX_SECONDS:,}."
            raise MotiondbError(f"{cause} Render a range of it.")
        return (np.arange(max(1, round(seconds * rate))) / rate).tolist()

    def write(
        self,
        picture: Callable[[float], Bytes],
        times: Sequence[float],
        size: Size,
        rate: float,
        sound: Sound | None = None,
    ) -> None:
        def pictures() -> Iterator[Bytes]:
            for done, time in enumerate(times, 1):
                yield picture(time)
                tell("Rendering", done, len(times))

        if self.is_movie:
            write_movie(pictures(), self.path, rate, size, sound)
        elif self._tiles:
            captions = [f"{time:.2f} s" for time in times]
            write_sheet(pictures(), captions, self.path, self.size, self._shape)
        else:
            write_still(picture(times[0]), self.path)

    def write_stick_figure(self, motion: Motion) -> None:
        size, rate = self.picture_size(None, alone=True), self.rate(motion, None)
        if self.suffix == ".mp4" or self.size or self.fps or self.at is not None:
            times = self.times(motion.seconds, rate, 1 / motion.fps)
            pictures = stick_figure.pictures(motion, np.array(times), size)
            self.write(lambda _: next(pictures), times, size, rate)
        else:
            stick_figure.draw(motion, self.path, frames=self.frames or USUAL_TILES)
