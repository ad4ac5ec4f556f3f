"""Frames to an MP4 or GIF file, one at a time."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.files import PathLike, check_output, replacing
from motiondb.formats.media import NO_PROTOCOLS
from motiondb.formats.sound import MIX_RATE, Sound
from motiondb.kernels import Bytes
from motiondb.render.ffmpeg import import_av
from motiondb.render.gifs import write_gif
from motiondb.render.sizes import Size, require_size

MOVIE_SUFFIXES = (".mp4", ".gif")

# The one quicker preset drops the deblocking and adaptive quantising that keep gradients smooth.
# The next slower, with B-frames, takes twice as long for under half the bytes.
X264_OPTIONS = {"preset": "superfast", "crf": "18", "bf": "0"}
KEY_FRAME_SECONDS = 2  # fewer make seeking quicker and the file larger
AAC_BITS_A_SECOND = 128_000
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's numbers for them


def write_movie(
    frames: Iterable[Bytes],
    path: PathLike,
    fps: float,
    size: Size,
    sound: Sound | None = None,
) -> None:
    """Write sRGB `frames` (height, width, 4) of `size` (width, height) as .mp4 or .gif.

    A frame's array may be reused once the next is asked for. H.264 needs even sides, so an odd
    one repeats its last row or column. A GIF of over 50 frames a second skips frames evenly.
    In an MP4, `sound` starts with the first frame and is cut or padded to end with the last.
    """
    suffix = check_output(path, MOVIE_SUFFIXES)
    require_between("fps", fps, 0.01, 1000)
    require_size(size)
    if suffix == ".mp4":
        import_av("writing MP4", path)
    with replacing(path) as draft:
        if suffix == ".mp4":
            _write_mp4(_checked(frames, size, path), draft, fps, size, sound)
        else:
            write_gif(_checked(frames, size, path), draft, fps, size)


def _checked(frames: Iterable[Bytes], size: Size, path: PathLike) -> Iterator[Bytes]:
    shape, frame = (size[1], size[0], 4), None
    for frame in frames:
        if frame.shape != shape or frame.dtype != np.uint8:
            cause = f"a frame is {frame.dtype} of shape {frame.shape}."
            raise MotiondbError(f"{cause} Give uint8 of shape {shape}.", path)
        yield np.ascontiguousarray(frame)
    if frame is None:
        raise MotiondbError("there are no frames to write. Give at least one.", path)


def _rate(fps: float) -> Fraction:
    """29.97 and its kin stand for television's rates, which are whole ones over 1.001."""
    whole = round(fps * 1.001)
    if whole and whole % 6 == 0 and abs(fps - whole / 1.001) < 5e-5 * fps:
        return Fraction(1000 * whole, 1001)
    return Fraction(fps).limit_denominator(1000)


def _write_mp4(
    frames: Iterable[Bytes], draft: Path, fps: float, size: Size, sound: Sound | None
) -> None:
    import av

    # To put the index first, FFmpeg reads back what it wrote. It gets this file whatever it asks.
    with io.FileIO(draft, "w") as file, io.FileIO(draft) as again:
        options = {**NO_PROTOCOLS, "movflags": "+faststart"}
        movie = av.open(file, "w", "mp4", container_options=options, io_open=lambda *_: again)
        try:
            video = _add_video(movie, _rate(fps), size)
            track = None if sound is None else _SoundTrack(movie, sound)
            for count, picture in enumerate(_pictures(frames, size), 1):
                movie.mux(video.encode(picture))
                if track:
                    movie.mux(track.until(count / _rate(fps)))
            for stream in movie.streams:
                movie.mux(stream.encode(None))
        except BaseException:
            with suppress(Exception):
                movie.close()
            raise
        movie.close()


class _SoundTrack:
    """Encoded along with the frames, so that a player finds each one's sound beside it."""

    def __init__(self, movie: Any, sound: Sound) -> None:
        self._stream = movie.add_stream("aac", MIX_RATE, layout="mono")
        self._stream.codec_context.bit_rate = AAC_BITS_A_SECOND
        self._samples = sound.resampled(MIX_RATE).samples
        self._done = 0

    def until(self, seconds: Fraction) -> Any:
        import av

        stop = round(seconds * MIX_RATE)
        piece = self._samples[self._done : stop]
        piece = np.pad(piece, (0, stop - self._done - len(piece)))
        frame = av.AudioFrame.from_ndarray(piece[None], "fltp", "mono")
        frame.sample_rate, frame.time_base = MIX_RATE, Fraction(1, MIX_RATE)
        frame.pts, self._done = self._done, stop
        return self._stream.encode(frame)


def _add_video(movie: Any, rate: Fraction, size: Size) -> Any:
    video = movie.add_stream("libx264", rate, options=dict(X264_OPTIONS))
    codec = video.codec_context
    codec.width, codec.height = (side + side % 2 for side in size)
    codec.pix_fmt = "yuv420p"
    codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
    codec.color_range = _LIMITED_RANGE
    codec.gop_size = max(1, round(KEY_FRAME_SECONDS * rate))
    codec.thread_type = "FRAME"  # x264 then works on its own threads while the next frame is drawn
    return video


def _pictures(frames: Iterable[Bytes], size: Size) -> Iterator[Any]:
    import av

    converter = av.video.reformatter.VideoReformatter()
    padding = ((0, size[1] % 2), (0, size[0] % 2), (0, 0))
    for index, frame in enumerate(frames):
        even = np.pad(frame, padding, "edge") if np.any(padding) else frame
        picture = converter.reformat(
            av.VideoFrame.from_numpy_buffer(even, "rgba"),
            format="yuv420p",
            dst_colorspace="itu709",
            dst_color_range="MPEG",
            threads=1,
        )
        picture.pts = index
        yield picture
