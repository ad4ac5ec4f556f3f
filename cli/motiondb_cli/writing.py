"""Writing a command's motion, and printing its figures."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_between
from motiondb.files import check_output, read_bytes
from motiondb.formats.motion_files import WRITERS, load_skeleton, save
from motiondb.joins.stitcher import Stitched
from motiondb.motion.motion import Motion
from motiondb.motion.resample import FPS_LIMITS, resample
from motiondb.motion.retarget import retarget
from motiondb.motion.rig import body_size
from motiondb.plan.plan import Fit
from motiondb_cli.console import counted, keep_figures


@dataclass(frozen=True)
class Writer:
    """The flags that say how motion is written. They are checked before any work is done."""

    output: Path
    fps: float | None
    skeleton: Path | None
    as_json: bool
    inputs: Iterable[Path]
    rig: Path | None = None

    def __post_init__(self) -> None:
        check_output(self.output, WRITERS, [*self.inputs, *filter(None, [self.skeleton])])
        if self.fps is not None:
            require_between("--fps", self.fps, *FPS_LIMITS)

    @cached_property
    def body(self) -> Motion | None:
        return load_skeleton(self.skeleton, self.rig) if self.skeleton else None

    def spare(self, db: Database) -> None:
        """Refuse to replace the capture that `db` was built from, wherever it now is."""
        if self.output.is_file():
            digest = hashlib.sha256(read_bytes(self.output)).hexdigest()
            if any(clip.sha256 == digest for clip in db.clips):
                cause = "the output would overwrite capture that the database was built from."
                raise MotiondbError(f"{cause} Choose another name.", self.output)

    def scale(self, motion: Motion) -> float:
        """How much larger the written body is, and so its travel, than that of `motion`."""
        return (
            body_size(self.body.skeleton, self.body) / body_size(motion.skeleton, motion)
            if self.body
            else 1.0
        )

    def write(self, motion: Motion) -> dict[str, Any]:
        """Gives the figures of what was written."""
        scale = self.scale(motion)
        if self.body is not None:
            motion = retarget(motion, self.body)
        if self.fps is not None:
            motion = resample(motion, self.fps)
        save(motion, self.output)
        return {
            "output": str(self.output),
            "frames": len(motion),
            "fps": motion.fps,
            "seconds": motion.seconds,
            "scale": scale,
        }

    def report(self, figures: dict[str, Any], lines: Sequence[str] = ()) -> None:
        keep_figures(figures)
        if self.as_json:
            print(json.dumps(figures, indent=2))
            return
        size = f"{counted(figures['frames'], 'frame')} at {figures['fps']:g}/s"
        if abs(figures["scale"] - 1) > 0.005:
            lines = [
                *lines,
                f"the new body and its travel are {figures['scale']:.3f} times the size",
            ]
        print(f"Wrote {self.output}: {figures['seconds']:.2f} s, {size}", *lines, sep="\n  ")


def quality(result: Stitched, fits: Sequence[Fit]) -> tuple[dict[str, Any], list[str]]:
    """The figures of a stitched result, and the same as lines to read."""
    from motiondb.diagnostics import measures

    slide = 100 * float(measures.foot_slide(result.motion).mean())
    figures = {
        "pieces": [asdict(played) for played in result.played],
        "seams": [asdict(seam) for seam in measures.seam_quality(result)],
        "foot_slide_cm_per_second": slide,
        "fits": [asdict(fit) for fit in fits],
    }
    width = max(len(name) for name in ("foot slide", *(fit.name for fit in fits)))
    verbs = {"seams": "jump"}
    lines = [
        f"{fit.name:{width}}  {verbs.get(fit.name, 'off by')} {fit.error:.2f} {fit.unit}"
        + (f", at worst {fit.worst:.2f}" if fit.worst > fit.error else "")
        + (("  ROUGH" if fit.name == "seams" else "  NOT MET") if fit.misses else "")
        for fit in fits
    ]
    return figures, [*lines, f"{'foot slide':{width}}  {slide:.1f} cm/s"]
