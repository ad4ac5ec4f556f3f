"""Opening a sound or a video with PyAV, so that FFmpeg opens nothing else."""

from __future__ import annotations

from typing import Any, BinaryIO

NO_PROTOCOLS = {"protocol_whitelist": "none"}


def open_media(file: BinaryIO, formats: str) -> Any:
    """An input container of one of FFmpeg's comma-separated `formats`. It raises PyAV's errors."""
    import av

    # Before version 19, which dropped this setting, a tag that was not UTF-8 was an error.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    options = {**NO_PROTOCOLS, "format_whitelist": formats}
    return av.open(file, "r", container_options=options, **lenient)
