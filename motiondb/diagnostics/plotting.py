"""`plot`: one page of diagnostics for a database, a plan or a motion."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, BinaryIO

from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.files import PathLike, check_output, replacing
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion.motion import Motion, require_finite
from motiondb.plan.plan import Plan
from motiondb.progress import tell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from motiondb.control.blend.space import BlendSpace

PLOT_SUFFIXES = (".png", ".svg")

Subject = Database | Plan | Stitched | Motion


def plot(subject: Subject | BlendSpace, path: PathLike) -> None:
    """Write a page of diagnostics as .png or .svg.

    A Database shows its transitions and coverage. A Plan shows its sources, its seams and how well
    it meets what was asked. A Motion shows its pace, smoothness and feet. A BlendSpace shows its
    examples and their weights.
    """
    suffix = check_output(path, PLOT_SUFFIXES)
    tell("Plotting", 0, 2)
    figure = figure_of(subject)
    tell("Plotting", 1, 2)
    with replacing(path) as draft, draft.open("wb") as stream:
        save_figure(figure, stream, suffix)
    tell("Plotting", 2, 2)


def save_figure(figure: Figure, stream: BinaryIO, suffix: str, zoom: float = 1.0) -> None:
    import matplotlib

    # SVG keeps its text as text, and the same subject gives the same bytes.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "motiondb"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        metadata = {"Date": None} if suffix == ".svg" else None
        figure.savefig(stream, format=suffix[1:], dpi=zoom * figure.dpi, metadata=metadata)


def figure_of(subject: Subject | BlendSpace) -> Figure:
    """The page that `plot` writes, as a matplotlib figure."""
    from motiondb.diagnostics.database_page import database_page
    from motiondb.diagnostics.motion_page import motion_page, result_page

    if not isinstance(subject, Subject):
        from motiondb.control.blend.space import BlendSpace
        from motiondb.diagnostics.blend_page import blend_page

        if isinstance(subject, BlendSpace):
            return blend_page(subject)
        remedy = "Give a Database, Plan, Motion or BlendSpace."
        raise MotiondbError(f"cannot plot a {type(subject).__name__}. {remedy}")
    if isinstance(subject, Database):
        return database_page(subject)
    if isinstance(subject, Plan):
        subject = stitch_explained([subject])
    require_finite(subject if isinstance(subject, Motion) else subject.motion)
    return motion_page(subject) if isinstance(subject, Motion) else result_page(subject)
