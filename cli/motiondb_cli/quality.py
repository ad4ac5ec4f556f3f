"""The figures of a stitched result, and its failure if they are beyond a tolerance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from motiondb.decode.sizing import Sizing, on_body
from motiondb.decode.tolerance import Tolerance
from motiondb.diagnostics import measures
from motiondb.errors import warn
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit
from motiondb_cli.writing import summarise


def judged(
    result: Stitched, fits: Sequence[Fit], tolerance: Tolerance | None, as_json: bool
) -> tuple[dict[str, Any], list[str]]:
    """The figures, and the same as lines to read."""
    slides = measures.foot_slide(result.motion)
    figures = {
        "pieces": [asdict(played) for played in result.played],
        "seams": [asdict(seam) for seam in measures.seam_quality(result, slide=slides)],
    }
    return _judged(figures, slides, fits, tolerance, as_json)


def of_motion(
    motion: Motion, fits: Sequence[Fit], tolerance: Tolerance | None, as_json: bool
) -> tuple[dict[str, Any], list[str]]:
    """As `judged`, of a result that has no pieces."""
    return _judged({}, measures.foot_slide(motion), fits, tolerance, as_json)


def _judged(
    figures: dict[str, Any],
    slides: Floats,
    fits: Sequence[Fit],
    tolerance: Tolerance | None,
    as_json: bool,
) -> tuple[dict[str, Any], list[str]]:
    slide = 100 * float(slides.mean())
    figures = figures | {
        "foot_slide_cm_per_second": slide,
        "fits": [asdict(fit) for fit in fits],
        "met": not any(fit.misses for fit in fits),
    }
    if tolerance:
        tolerance.warn_of_idle(fits)
    if tolerance and (failures := tolerance.failures(fits)):
        summarise({"output": None, "failures": failures, **figures, "met": False}, as_json)
        tolerance.require(fits)
    width = max(len(name) for name in ("foot slide", *(fit.name for fit in fits)))
    verbs = {"seams": "jump"}
    lines = [
        f"{fit.name:{width}}  {verbs.get(fit.name, 'off by')} {fit.error:.2f} {fit.unit}"
        + (f", at worst {fit.worst:.2f}" if fit.worst > fit.error else "")
        + (("  ROUGH" if fit.name == "seams" else "  NOT MET") if fit.misses else "")
        for fit in fits
    ]
    return figures, [*lines, f"{'foot slide':{width}}  {slide:.1f} cm/s"]


def replayed(result: Stitched, fits: Sequence[Fit], scale: float) -> list[Fit]:
    """The figures on a body `scale` times as large, which may not be the one of its plan."""
    plan, fits = result.plan, on_body(fits, scale)
    if (
        plan is None
        or not (plan.path or plan.marks or plan.reaches)
        or not Sizing(plan.scale).differs(scale)
    ):
        return fits
    away = 100 * abs(scale - plan.scale) * np.hypot(*result.track[:, :2].T)
    miss = (
        f"the plan was made for a body {plan.scale / scale:.2f} times this one's size, so this "
        f"one goes up to {away.max() / 100:.1f} m from its places. Give query and stitch "
        "the same --skeleton."
    )
    warn(miss)
    return [*fits, Fit("places", "cm", float(away.mean()), float(away.max()), (miss,))]
