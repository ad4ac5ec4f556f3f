from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb_cli import options


def stitch(
    pieces: Annotated[
        list[str], Argument(metavar="PIECE...", help="FILE, FILE@START:STOP in frames, or a plan.")
    ],
    output: options.MotionOutput,
    method: options.Method = None,
    window: options.Window = None,
    trim: options.Trim = 0.5,
    no_foot_planting: options.NoFootPlanting = False,
    loop: Annotated[
        bool, Option("--loop", help="Find the best cycle, and end on its first pose.")
    ] = False,
    via: Annotated[
        Path | None,
        Option(metavar="DB.h5", help="Put captured motion between pieces that are far apart."),
    ] = None,
    tolerance: options.Tolerance = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    report: options.Report = None,
    as_json: options.Json = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Join pieces of motion smoothly, or play a plan again.

    Examples:
      motiondb stitch mocap/walk.bvh@20:240 mocap/run.bvh@60: -o walk_to_run.bvh
      motiondb stitch mocap/walk.bvh --loop -o walk_loop.glb
    """
    from motiondb.decode.assessing import assess_again
    from motiondb.decode.bridging import Bridge, bridge
    from motiondb.decode.tolerance import Tolerance
    from motiondb.errors import warn
    from motiondb.joins.excerpts import Excerpt
    from motiondb.joins.loops import Looped
    from motiondb_cli import quality, reading, writing

    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    writer = writing.Writer(output, export, reading.files_of(*pieces, via), report)
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    opened = list(map(reading.Reader(units, up, rig, source_fps).piece, pieces))
    for plan in (piece for piece in opened if not isinstance(piece, Excerpt)):
        writer.made_from(plan.database)
    if via is not None:
        writer.made_from(db := reading.database(via))
        opened = [*bridge(db, *opened, trim_seconds=trim, loop=loop)] if len(opened) > 1 else opened
    result = reading.stitched(opened, method, window, trim, no_foot_planting, loop=loop)
    scale = writer.export.scale(result.motion)
    fits = quality.replayed(result, assess_again(result), scale)
    measured, lines = quality.judged(result, fits, limits, as_json)
    for piece, played in zip(opened, result.played, strict=False) if not result.plan else ():
        if isinstance(piece, Excerpt):
            start, stop = (round(second * piece.motion.fps) for second in played.source_seconds)
            what = (
                f"a bridge of {piece.name}"
                if isinstance(piece, Bridge)
                else f"{piece.name}@{start}:{stop}"
            )
            lines.insert(-1, f"{what} plays from {played.start / result.motion.fps:.2f} s")
        elif (piece.path or piece.marks) and played.start:
            warn(f"{played.source} goes on from the piece before it, so it leaves its own path.")
    if isinstance(result, Looped):
        lines.insert(-1, result.summary_at(scale))
        measured["lap"] = {"metres": scale * result.travel, "degrees": math.degrees(result.turn)}
    writing.summarise(writer.write(result.motion, result, fits) | measured, as_json, lines)
