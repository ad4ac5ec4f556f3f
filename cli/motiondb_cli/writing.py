"""Writing a command's motion, and printing its figures."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motiondb.errors import MotiondbError, counted
from motiondb.files import SCENE_SUFFIXES, check_output, clip_file, read_bytes, sidecar_beside
from motiondb.formats import export
from motiondb.formats.bodies import Body, load_body
from motiondb.formats.export import SUFFIXES
from motiondb.motion.motion import Motion
from motiondb.motion.rig import SAME_SIZE
from motiondb_cli.console import give_figures
from motiondb_cli.reading import Reader
from motiondb_cli.remembering import MEMORY, size_of_motion

if TYPE_CHECKING:
    from motiondb.database.database import Database
    from motiondb.joins.stitched import Stitched
    from motiondb.plan.plan import Fit


class Export(export.Export):
    """In a batch, a worker reads a --skeleton once for all its jobs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        Reader(rig=Path(self.rig) if self.rig else None)  # refuses a bad rig file, used or not

    @cached_property
    def body(self) -> Body | None:
        if (skeleton := self.skeleton) is None or self.read_as is not None:
            return super().body
        file, baked = clip_file(skeleton)[0], self.root_motion == "bake"
        rig = Path(self.rig) if self.rig else None
        return MEMORY.get(
            ("body", os.fspath(skeleton), rig, baked),
            [file, rig],
            lambda: load_body(skeleton, self.rig, root_bone=baked),
            lambda body: size_of_motion(body.motion) + file.stat().st_size,
        )


@dataclass
class Writer:
    """An output, which is checked before any work is done."""

    output: Path
    export: Export
    inputs: Sequence[Path]
    report: Path | None = None
    like: Motion | None = None  # what a mannequin is bound for

    def __post_init__(self) -> None:
        check_output(self.output, SUFFIXES, self.inputs)
        self.export.check(self.output)
        if self.report is not None:
            check_output(self.report, (".html", ".htm"), self.inputs)

    def made_from(self, db: Database) -> None:
        """Refuse to replace the capture that `db` was built from, wherever it now is."""
        if self.output.is_file():
            digest = hashlib.sha256(read_bytes(self.output)).hexdigest()
            if any(clip.sha256 == digest for clip in db.clips):
                cause = "the output would overwrite capture that the database was built from."
                raise MotiondbError(f"{cause} Choose another name.", self.output)
        if self.output.suffix.lower() in SCENE_SUFFIXES and self.like is None:
            from motiondb.database.clip_motions import sample_of

            self.like = sample_of(db)

    def write(
        self,
        clips: Motion | Mapping[str, Motion],
        result: Stitched | None = None,
        fits: Sequence[Fit] = (),
    ) -> dict[str, Any]:
        """Gives the figures of what was written."""
        clips = {self.output.stem: clips} if isinstance(clips, Motion) else clips
        prepared = {name: self.export.prepared(motion) for name, motion in clips.items()}
        self.export.write(prepared, self.output, self.like)
        if self.report is not None:
            from motiondb.diagnostics import reporting

            first, title = next(iter(prepared.values())), self.output.name
            if result is None:
                reporting.report_motion(first, self.report, title=title)
            else:
                reporting.report_result(result, fits, self.report, written=first, title=title)
        return {
            "output": str(self.output),
            **({"sidecar": str(sidecar_beside(self.output))} if self.export.sidecar else {}),
            **({"report": str(self.report)} if self.report else {}),
            **({"clips": list(clips)} if len(clips) > 1 else {}),
            "frames": sum(map(len, prepared.values())),
            "fps": next(iter(prepared.values())).fps,
            "seconds": sum(motion.seconds for motion in prepared.values()),
            "scale": self.export.scale(next(iter(clips.values()))),
        }


def summarise(figures: dict[str, Any], as_json: bool, lines: Sequence[str] = ()) -> None:
    """A result that was not written has no "output", and says only what --json asks for."""
    give_figures(figures, as_json)
    if not as_json and figures["output"] is not None:
        size = f"{counted(figures['frames'], 'frame')} at {figures['fps']:g}/s"
        clips = f"{counted(len(figures['clips']), 'clip')}, " if "clips" in figures else ""
        if abs(figures["scale"] - 1) > SAME_SIZE:
            lines = [
                *lines,
                f"the new body and its travel are {figures['scale']:.3f} times the size",
            ]
        print(
            f"Wrote {figures['output']}: {clips}{figures['seconds']:.2f} s, {size}",
            *lines,
            sep="\n  ",
        )
