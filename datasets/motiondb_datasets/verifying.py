"""Whether a download is what was asked for, and all of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from motiondb.errors import MotiondbError
from motiondb.files import narrowed
from motiondb.formats.bvh_header import read_header
from motiondb.formats.bvh_reader import read_bvh
from motiondb.motion.rig import Rig
from motiondb_datasets.transfer import Body, RefusedError, TransferError

OPEN_END = "the last line has no end"  # so a few digits at most are lost
_COUNT = re.compile(rb"^[ \t]*frames\b[^\r\n]*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Verified:
    data: bytes
    flaw: str = ""  # a sign of truncation, which the mirror's own copy may have too


def refuse_stand_ins(body: Body) -> None:
    """Servers send these with status 200."""
    start = narrowed(body.data[:512]).lstrip()
    if start.startswith(b"<"):
        raise TransferError("the server sent a web page in place of the file")
    if start.startswith(b"version https://git-lfs"):
        raise RefusedError("the server sent a Git LFS pointer in place of the file")


def verified_text(body: Body) -> Verified:
    return Verified(body.data, "" if body.whole else _open_end(body.data))


def verified_bvh(body: Body) -> Verified:
    """The reader forgives a short file, so its rows are counted here."""
    data, path = narrowed(body.data), Path("download")
    try:
        header = read_header(data, path)
        rows = [row for row in data[header.end :].rstrip(b"\0\x1a").splitlines() if row.strip()]
        flaw = ""
        if rows and len(rows[-1].split()) < sum(map(len, header.skeleton.channels)):
            flaw = "the last row is cut short"
            rows.pop()
        if len(rows) != header.frames:
            flaw = f"it has {len(rows)} of {header.frames or 'an unknown number of'} frames"
        if flaw:  # mended for the reader, which would warn at every try
            top = _COUNT.sub(b"Frames: %d" % len(rows), data[: header.end])
            data = b"\n".join([top, *rows, b""])
        read_bvh(data, path, Rig())
    except MotiondbError as error:
        cause = str(error).partition(": ")[2].partition(". ")[0]
        raise TransferError(f"it does not parse ({cause})") from None
    return Verified(body.data, flaw or ("" if body.whole else _open_end(data)))


def _open_end(data: bytes) -> str:
    return "" if data.endswith((b"\n", b"\r")) else OPEN_END
