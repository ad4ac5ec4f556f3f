"""Writing the results of `query` and `match`, each with its plan beside it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.decode.assessing import APPROVED
from motiondb.decode.sizing import on_body
from motiondb.decode.stick_fits import response_seconds
from motiondb.decode.tolerance import Tolerance
from motiondb.errors import counted
from motiondb.files import plan_beside
from motiondb.joins.stitched import Stitched
from motiondb.plan.plan import Plan
from motiondb.plan.plan_file import save_plan
from motiondb_cli.console import give_figures
from motiondb_cli.quality import judged
from motiondb_cli.writing import Writer, summarise


def _key_times(plan: Plan) -> list[tuple[float, str]]:
    """When each key is hit and each whole clip begins, since a key need not give a time."""
    hits = [*(mark for mark in plan.marks if not mark.slack), *plan.poses, *plan.reaches]
    found = {(hit.time, hit.name) for hit in hits if not hit.name.startswith(APPROVED)}
    lengths = plan.lengths()
    for piece, frames, stop in zip(plan.pieces, lengths, np.cumsum(lengths), strict=True):
        if piece.kept and piece.origin != "earlier" and frames > 1:
            found.add((float(stop - frames) / plan.fps, piece.source))
    return sorted(found)


def write_planned(
    results: Sequence[Stitched],
    writers: Sequence[Writer],
    tolerance: Tolerance | None,
    as_json: bool,
    *,
    as_takes: bool,
) -> None:
    """Each result with its plan. If one is beyond the tolerance, none is written."""
    plans = [result.plan for result in results if result.plan]
    fits = [on_body(plan.fits, plan.scale) for plan in plans]
    measured = [judged(*pair, tolerance, as_json) for pair in zip(results, fits, strict=True)]
    written = []
    for result, plan, own, writer, (figures, lines) in zip(
        results, plans, fits, writers, measured, strict=True
    ):
        beside = plan_beside(writer.output)
        if plan.earlier:
            lines.append("the seams and the pace of the part that was kept are not judged again")
        if keys := _key_times(plan):
            figures["keys"] = [{"name": name, "seconds": time} for time, name in keys]
            lines.append(", ".join(f"{name} at {time:.2f} s" for time, name in keys))
        if (response := response_seconds(result, plan)) is not None:
            figures["response_seconds"] = response
            lines.append(f"comes half way to a new velocity in {response:.2f} s")
        written.append(writer.write(result.motion, result, own) | {"plan": str(beside)} | figures)
        save_plan(plan, beside)
        sources = counted(len({piece.source for piece in plan.pieces}), "clip")
        lines.append(f"{counted(len(plan.pieces), 'piece')} from {sources}, listed in {beside}")
        if not (as_takes and as_json):
            summarise(written[-1], as_json, lines)
    if as_takes:
        give_figures({"takes": written}, as_json)
