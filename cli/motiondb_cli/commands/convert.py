from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from motiondb_cli import options


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A BVH file.")],
    output: options.Output,
    mirror: Annotated[bool, typer.Option("--mirror", help="Exchange left and right.")] = False,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    as_json: options.Json = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write every frame of a file again, as .bvh or .npz.

    Example: motiondb convert walk.bvh --fps 30 --mirror -o walk_30.bvh
    """
    import motiondb
    from motiondb_cli.reading import Reader
    from motiondb_cli.writing import Writer

    writer, reader = (
        Writer(output, fps, skeleton, as_json, [source], rig),
        Reader(units, up, rig, source_fps),
    )
    # A plain copy comes out the same whatever the units and axes, so doubts about them are moot.
    motion = reader.load(source) if mirror or skeleton else reader.detected(source)[0]
    writer.report(writer.write(motiondb.mirror(motion) if mirror else motion))
