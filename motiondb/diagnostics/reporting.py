"""`report`: one self-contained web page for a database, a plan or a motion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from motiondb.database.database import Database
from motiondb.diagnostics.plotting import Subject
from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike, check_output, write_text
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion.motion import Motion, require_finite
from motiondb.plan.plan import Fit, Plan

if TYPE_CHECKING:
    from motiondb.joins.stitched import Stitched

REPORT_SUFFIXES = (".html", ".htm")


def report(subject: Subject, path: PathLike, *, title: str | None = None) -> None:
    """Write one .html page that needs no network and no other file.

    A Plan gets a preview, the error of all that was asked, and its joins, worst first.
    A Motion gets a preview and its faults. A Database gets its isolated clips, its dead ends and
    the holes in its coverage. Each also gets the page of `plot`.
    """
    from motiondb.diagnostics.web.database_report import database_report

    check_output(path, REPORT_SUFFIXES)
    if not isinstance(subject, Subject):
        remedy = "Give a Database, Plan or Motion."
        raise MotiondbError(f"cannot report on a {type(subject).__name__}. {remedy}")
    require_type(title or "", str, "Give the title as text.")
    if isinstance(subject, Database):
        write_text(path, database_report(subject, title))
    elif isinstance(subject, Motion):
        report_motion(subject, path, title=title)
    else:
        result = stitch_explained([subject]) if isinstance(subject, Plan) else subject
        report_result(result, result.plan.fits if result.plan else (), path, title=title)


def report_result(
    result: Stitched,
    fits: Sequence[Fit],
    path: PathLike,
    *,
    written: Motion | None = None,
    title: str | None = None,
) -> None:
    """As `report`, with these `fits`. The preview shows the result as it was `written`."""
    from motiondb.diagnostics.web.motion_report import result_report

    check_output(path, REPORT_SUFFIXES)
    shown = result.motion if written is None else written
    require_finite(shown)
    write_text(path, result_report(result, fits, shown, title))


def report_motion(
    motion: Motion,
    path: PathLike,
    *,
    title: str | None = None,
    missing: Sequence[tuple[int, int]] = (),
    notes: Sequence[str] = (),
) -> None:
    """As `report`, with the frames that its file was `missing` and what the reader noted."""
    from motiondb.diagnostics.web.motion_report import motion_report

    check_output(path, REPORT_SUFFIXES)
    require_finite(motion)
    write_text(path, motion_report(motion, title, missing, notes))
