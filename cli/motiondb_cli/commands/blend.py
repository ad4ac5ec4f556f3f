from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from motiondb.errors import counted
from motiondb_cli import options, usage, window


def blend(
    database: options.DatabaseFile,
    output: options.LiveOutput = None,
    controls: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="time,speed,turn_rate, and any other parameter."),
    ] = None,
    path: options.PathFile = None,
    speed: options.Speed = None,
    live: options.Live = False,
    character: options.LiveCharacter = None,
    parameters: options.Parameters = None,
    tags: options.CycleTags = None,
    half_life: Annotated[
        float,
        Option(
            metavar="SECONDS", help="The time in which a parameter comes half way to a new value."
        ),
    ] = 0.3,
    no_foot_planting: options.NoFootPlanting = False,
    tolerance: options.Tolerance = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    report: options.Report = None,
    as_json: options.Json = False,
    rig: options.SkeletonRig = None,
) -> None:
    """Walk and run at any speed and turn, by blending gait cycles.

    Examples:
      motiondb blend db.h5 --controls controls.csv -o run.bvh
      motiondb blend db.h5 --path route.csv --speed 1.4 -o walk.bvh
    """
    offline = {
        "--controls": controls,
        "--path": path,
        "--tolerance": tolerance,
        "--report": report,
        "--json": as_json,
    }
    output = window.output_for(live, output, offline, {"--character": character})
    usage.only_for("--path", path, {"--speed": speed}, "Controls have a speed column.")
    if controls is None and path is None and not live:
        raise usage.UsageError("nothing is asked for. Give --controls, --path or both, or --live.")
    from motiondb.control.blend.blending import blend_explained
    from motiondb.control.blend.controls import Controls
    from motiondb.control.blend.space import BlendSpace
    from motiondb.decode.follow_path import FollowPath
    from motiondb.decode.sizing import Sizing, on_body
    from motiondb.decode.tolerance import Tolerance
    from motiondb_cli import quality, reading, writing

    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    inputs = reading.files_of(database, controls, path, parameters)
    writer = writing.Writer(output, export, inputs, report)
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    rows, route = controls and Controls.read(controls), path and FollowPath.read(path, speed=speed)
    writer.made_from(db := reading.database(database))
    space = BlendSpace(
        db,
        tags=tags,
        parameters=parameters,
        half_life_seconds=half_life,
        foot_locking=not no_foot_planting,
    )
    if live:
        window.run(space, writer, character)
        return
    scale = Sizing.of(db, writer.export).scale
    result = blend_explained(
        space,
        rows.scaled(1 / scale) if rows else None,
        route.scaled(1 / scale) if route else None,
        scale,
    )
    fits = on_body(result.fits, scale)
    figures, lines = quality.of_motion(result.motion, fits, limits, as_json)
    sources = counted(len({example.source for example in space.examples}), "clip")
    lines.append(f"{counted(len(space.examples), 'cycle')} from {sources}")
    ranges = space.ranges | {"speed": [scale * end for end in space.ranges["speed"]]}
    writing.summarise(writer.write(result.motion) | figures | {"ranges": ranges}, as_json, lines)
