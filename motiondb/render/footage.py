"""Footage: a photograph or a video to put a character into."""

from __future__ import annotations

import math
from typing import Self

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.files import PathLike
from motiondb.kernels import Bytes
from motiondb.render.photos import open_file, read_photo
from motiondb.render.sizes import MOST_PIXELS, Size, require_size
from motiondb.render.video_reader import VideoReader


class Footage:
    """A photograph or a video, as a context manager that gives its pictures.

    `size` is (width, height) in pixels as shown: upright, and with square pixels. `fps` (the mean,
    where it varies) and `seconds` are None for a photograph. `focal_mm` comes from EXIF, or is
    None, and is for an uncropped picture that is 24 mm high.
    """

    def __init__(self, path: PathLike) -> None:
        self._file = open_file(path)
        try:
            self._source = read_photo(self._file, path) or VideoReader(self._file, path)
        except BaseException:
            self._file.close()
            raise
        self.fps: float | None = None
        self.seconds: float | None = None
        self.focal_mm: float | None = None
        if isinstance(source := self._source, VideoReader):
            self.size, self.fps, self.seconds = source.size, source.fps, source.seconds
        else:
            self.size = source.frame.shape[1], source.frame.shape[0]
            self.focal_mm = source.focal_mm
        self._last: tuple[tuple[float, int, int], Bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file, as the end of a `with` block does."""
        if isinstance(self._source, VideoReader):
            self._source.close()
        self._file.close()

    def at(self, time: float, size: Size) -> Bytes:
        """(height, width, 4), read-only: what shows `time` seconds in, covering `size`.

        The first and last frames are held beyond the ends. While the frame and the size stay
        the same, so does the array. Rising times are the quickest.
        """
        if self._file.closed:
            raise MotiondbError("the footage is closed. Use it within its `with` block.")
        require_between("the time", time, -math.inf, math.inf)
        require_size(size)
        source = self._source
        key = (source.go_to(time) if isinstance(source, VideoReader) else 0.0, *size)
        if self._last is None or self._last[0] != key:
            pixels = self._filmed(source, size) if isinstance(source, VideoReader) else source.frame
            frame = np.ascontiguousarray(_covering(pixels, size))
            frame.flags.writeable = False
            self._last = key, frame
        return self._last[1]

    def _filmed(self, video: VideoReader, size: Size) -> Bytes:
        """FFmpeg scales while it converts, which is several times quicker than Pillow after it."""
        scale = min(max(np.divide(size, self.size)), 2 * MOST_PIXELS / max(self.size))
        # An even excess is cropped equally from both sides.
        width, height = (
            max(1, wanted + 2 * round((scale * own - wanted) / 2))
            for own, wanted in zip(self.size, size, strict=True)
        )
        return video.picture((width, height))


def _covering(frame: Bytes, size: Size) -> Bytes:
    from PIL import Image, ImageOps

    left, top = (frame.shape[1] - size[0]) / 2, (frame.shape[0] - size[1]) / 2
    if min(left, top) == 0 and (left + top).is_integer():
        return frame[int(top) : int(top) + size[1], int(left) : int(left) + size[0]]
    picture = ImageOps.fit(Image.fromarray(frame).convert("RGB"), size, Image.Resampling.LANCZOS)
    return np.asarray(picture.convert("RGBA"))
