from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument

from motiondb_cli import options


def layer(
    file: Annotated[
        Path,
        Argument(metavar="LAYERS.toml", help="A base, and the layers and goals over it."),
    ],
    output: options.MotionOutput,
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
    """Lay gestures over a walk, and reach, look, strike or be hit.

    Examples:
      motiondb layer wave.toml -o wave.bvh
      motiondb layer wave.toml --skeleton hero.glb -o wave.glb
    """
    from motiondb.control.layers.layering import layer_explained
    from motiondb.control.layers.layers_file import Opener, files_named, layers_in
    from motiondb.decode.tolerance import Tolerance
    from motiondb_cli import quality, reading, writing

    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    writer = writing.Writer(output, export, [file, *files_named(file)], report)
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    opener = Opener(reading.Reader(units, up, rig, source_fps).piece, reading.database)
    # The goals are met by the body that is written, so the base is put on it first.
    stack = layers_in(file, opener, export.body.motion if export.body else None)
    result = layer_explained(stack, None)
    figures, lines = quality.of_motion(result.motion, result.fits, limits, as_json)
    writing.summarise(writer.write(result.motion) | figures, as_json, lines)
