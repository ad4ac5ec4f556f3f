"""The frames of a video file, by time."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile
from typing import Any, BinaryIO

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.files import PathLike
from motiondb.kernels import Bytes
from motiondb.render.ffmpeg import import_av, open_video
from motiondb.render.sizes import MOST_PIXELS, Size, check_size

SLACK_SECONDS = 6e-4  # Matroska rounds times to milliseconds
SEEK_SECONDS = 1.0  # a key frame this far ahead is jumped to, rather than decoded up to
_UNKNOWN_MATRIX, _HDR_TRANSFERS = 2, (16, 18)  # FFmpeg's numbers; the last are PQ and HLG


class VideoReader:
    """Times are seconds from the first frame. `size` is as shown: upright, in square pixels."""

    def __init__(self, file: BinaryIO, path: PathLike) -> None:
        self._av = import_av("this is no PNG, JPEG, WebP or TIFF picture, and reading video", path)
        self._file, self._path = file, path
        self._container: Any = None
        self._frame: Any = None
        self._next: tuple[float, Any] | None = None
        self._origin = self._stamp = 0.0  # of the first frame and this one, on the file's clock
        self._damaged = self._warned = False
        self._converter = self._av.video.reformatter.VideoReformatter()
        try:
            self._open()
            self._index()
            self._rewind()
            self._describe(self._frame)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._container is not None:
            self._container.close()
            self._container = None

    def go_to(self, time: float) -> float:
        """Make the frame shown at `time` the current one. Gives the time at which it began."""
        stamp = self._origin + min(max(time, 0), self.seconds) + SLACK_SECONDS
        key = bisect_right(self._keys, stamp) - 1
        if stamp < self._stamp or (key > 0 and self._keys[key] > self._stamp + SEEK_SECONDS):
            self._seek(key, stamp)
        while self._next and self._next[0] <= stamp:
            (self._stamp, self._frame), self._next = self._next, next(self._frames, None)
        return self._stamp - self._origin

    def picture(self, size: Size) -> Bytes:
        """(height, width, 4): the current frame, upright and stretched to `size`."""
        frame, flags = self._frame, self._av.video.reformatter.Interpolation
        width, height = size[::-1] if self._sideways else size
        # Like players, take an unmarked video as BT.709 if it is high definition.
        guess = frame.colorspace == _UNKNOWN_MATRIX and min(frame.width, frame.height) >= 720
        try:
            pixels = self._converter.reformat(
                frame,
                width,
                height,
                "rgba",
                src_colorspace="itu709" if guess else None,
                # Without both of the last two, every colour comes out a level or two dark.
                interpolation=flags.BICUBIC | flags.ACCURATE_RND | flags.FULL_CHR_H_INT,
            ).to_ndarray()
        except self._av.FFmpegError:
            cause = "its colours or size cannot be converted."
            raise MotiondbError(f"{cause} Save it as an H.264 MP4.", self._path) from None
        return (pixels.swapaxes(0, 1) if self._sideways else pixels)[:: self._down, :: self._across]

    def _open(self) -> None:
        self.close()
        self._file.seek(0)
        try:
            self._container = open_video(self._file)
        except (self._av.FFmpegError, OSError):
            cause = "this is no picture or video of a known kind, or it is damaged."
            remedy = "Give a PNG, JPEG, WebP or TIFF, or a video such as MP4, MOV, WebM or AVI."
            raise MotiondbError(f"{cause} {remedy}", self._path) from None
        cover = self._av.stream.Disposition.attached_pic
        videos = [each for each in self._container.streams.video if not each.disposition & cover]
        if not videos:
            held = "sound but no picture" if self._container.streams.audio else "no picture"
            raise MotiondbError(f"it holds {held}. Give a video or a photograph.", self._path)
        self._stream = videos[0]
        if (codec := self._stream.codec_context) is None:
            raise MotiondbError("its codec is unknown. Save it as an H.264 MP4.", self._path)
        check_size(codec.width, codec.height, self._path)
        codec.options = {"max_pixels": str(MOST_PIXELS**2)}  # a later frame may be larger
        self._tick = float(self._stream.time_base)
        # AVI knows only the order of decoding, and FFmpeg's guess at the other is often wrong.
        self._in_order = self._container.format.name == "avi"

    def _packets(self) -> Iterator[Any]:
        try:
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        except (self._av.FFmpegError, OSError, IndexError):  # the last: a stream appears midway
            self._damaged = True

    def _stamp_of(self, item: Any) -> float | None:
        ticks = item.dts if self._in_order or item.pts is None else item.pts
        return None if ticks is None else ticks * self._tick

    def _index(self) -> None:
        """One pass with no decoding, since headers often leave out the length or misstate it."""
        self._keys: list[float] = []
        first, last, held, count = math.inf, -math.inf, 0.0, 0
        for packet in self._packets():
            count += not packet.is_discard
            if (stamp := self._stamp_of(packet)) is None or packet.is_discard:
                continue
            if packet.is_keyframe:
                self._keys.append(stamp)
            if stamp > last:
                last, held = stamp, (packet.duration or 0) * self._tick
            first = min(first, stamp)
        self._keys.sort()
        span, self.fps = max(last - first, 0), float(self._stream.guessed_rate or 25)
        if span and abs(span * self.fps - (count - 1)) > 0.5:  # the rate varies
            self.fps = (count - 1) / span
        self.seconds = span + (held or 1 / self.fps)

    def _decoded(self) -> Iterator[tuple[float, Any]]:
        """From the next key frame on, each with its time on the file's own clock."""
        last = None
        packets = dropwhile(lambda each: not each.is_keyframe, self._packets())
        for packet in chain(packets, [None]):
            try:
                frames = self._stream.codec_context.decode(packet)
            except self._av.FFmpegError:
                self._damaged, frames = True, []
            for frame in frames:
                stamp = self._stamp_of(frame)
                if last is not None and (stamp is None or stamp <= last):
                    stamp = last + 1 / self.fps
                last = stamp or 0.0
                yield last, frame
            if self._damaged and last is not None and not self._warned:
                self._warned = True
                warn("part of the video is damaged. The frame before it is held.", self._path)

    def _start(self) -> bool:
        self._frames = self._decoded()
        if first := next(self._frames, None):
            (self._stamp, self._frame), self._next = first, next(self._frames, None)
        return first is not None

    def _rewind(self) -> None:
        self._open()
        if not self._start():
            raise MotiondbError("no frame of the video can be read. Save it again.", self._path)
        self._origin = self._stamp

    def _seek(self, key: int, stamp: float) -> None:
        # Formats with no index land late, and so does one whose key frame is shown late.
        for earlier in (key, key - 1, key - 3):
            if earlier > 0:
                with suppress(self._av.FFmpegError, OSError):
                    ticks = round(self._keys[earlier] / self._tick)
                    self._container.seek(ticks, stream=self._stream)
                    if self._start() and self._origin < self._stamp <= stamp:
                        return
        self._rewind()

    def _describe(self, frame: Any) -> None:
        turn = np.eye(2)
        if (side := frame.side_data.get("DISPLAYMATRIX")) is not None:
            turn = np.frombuffer(bytes(side), np.int32).reshape(3, 3)[:2, :2].astype(float)
        self._sideways = bool(abs(turn[0, 1]) > abs(turn[0, 0]))
        self._across, self._down = (-1 if each < 0 else 1 for each in turn.sum(axis=0))
        width = max(1, round(frame.width * (self._stream.sample_aspect_ratio or 1)))
        self.size = (frame.height, width) if self._sideways else (width, frame.height)
        check_size(self.size[0], self.size[1], self._path)
        if frame.color_trc in _HDR_TRANSFERS:
            warn("this HDR video will look pale. Save it as an ordinary (SDR) one.", self._path)
