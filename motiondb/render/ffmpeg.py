"""FFmpeg through PyAV, which is handed open files and may open nothing itself."""

from __future__ import annotations

from typing import Any, BinaryIO

from motiondb.errors import MotiondbError
from motiondb.extras import how_to_install
from motiondb.files import PathLike
from motiondb.formats.media import open_media

# Each holds its own pictures. Playlists, concat scripts and numbered images name other files.
VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,ogg,flv,asf,mxf,gif,yuv4mpegpipe"
SOUND_FORMATS = "wav,mp3,flac,aac"  # opened only to say that they have no picture


def import_av(purpose: str, path: PathLike) -> Any:
    try:
        import av
    except ImportError:
        remedy = how_to_install("render")
        raise MotiondbError(f"{purpose} needs PyAV. {remedy}", path) from None
    return av


def open_video(file: BinaryIO) -> Any:
    """An input container. It raises PyAV's errors."""
    return open_media(file, f"{VIDEO_FORMATS},{SOUND_FORMATS}")
