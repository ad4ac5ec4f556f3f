from __future__ import annotations

from motiondb_cli import options


def stitch(
    pieces: options.Pieces,
    output: options.Output,
    method: options.Method = None,
    window: options.Window = None,
    trim: options.Trim = 0.5,
    no_foot_planting: options.NoFootPlanting = False,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    as_json: options.Json = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Join pieces of motion smoothly, or play a plan again.

    Example: motiondb stitch walk.bvh@20:240 run.bvh@60: -o walk_to_run.bvh
    """
    from motiondb.decode.querying import assess_again
    from motiondb.errors import warn
    from motiondb.joins.excerpts import Excerpt
    from motiondb_cli import reading, writing

    writer = writing.Writer(output, fps, skeleton, as_json, reading.files_of(*pieces), rig)
    opened = list(map(reading.Reader(units, up, rig, source_fps).piece, pieces))
    for plan in (piece for piece in opened if not isinstance(piece, Excerpt)):
        writer.spare(plan.database)
    result = reading.stitched(opened, method, window, trim, no_foot_planting)
    measured, lines = writing.quality(result, assess_again(result))
    for piece, played in (
        zip(opened, result.played, strict=False) if len(opened) > 1 or not result.plan else ()
    ):
        if isinstance(piece, Excerpt):
            start, stop = (round(second * piece.motion.fps) for second in played.source_seconds)
            lines.insert(
                -1,
                f"{piece.name}@{start}:{stop} plays from {played.start / result.motion.fps:.2f} s",
            )
        elif piece.path and played.start:
            warn(f"{played.source} goes on from the piece before it, so it leaves its own path.")
    writer.report(writer.write(result.motion) | measured, lines)
