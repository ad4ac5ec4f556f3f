from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from motiondb_cli import options


def plot(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="DB.h5|PLAN|MOTION...", help="Several pieces are joined as by stitch."
        ),
    ],
    output: options.Output,
    blend: Annotated[
        bool, typer.Option("--blend", help="Plot the database's gait cycles and their weights.")
    ] = False,
    parameters: options.Parameters = None,
    tags: options.CycleTags = None,
    method: options.Method = None,
    window: options.Window = None,
    trim: options.Trim = 0.5,
    no_foot_planting: options.NoFootPlanting = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Plot a database's graph or blend space, or a result's seams, as .png or .svg.

    Example: motiondb plot walk.plan.json -o walk.png
    """
    from motiondb.diagnostics import plotting
    from motiondb.files import check_output
    from motiondb.joins.excerpts import Excerpt
    from motiondb_cli import reading

    check_output(output, plotting.PLOT_SUFFIXES)
    reader = reading.Reader(units, up, rig, source_fps)
    whole = len(sources) == 1 and reading.is_database(sources[0])
    if blend or parameters or tags:
        from motiondb.control.blend.space import BlendSpace

        if not whole:
            raise typer.BadParameter("--blend, --parameters and --tags are for one database")
        db = reading.database(Path(sources[0]))
        plotting.plot(BlendSpace(db, tags=tags, parameters=parameters), output)
    elif whole:
        plotting.plot(reading.database(Path(sources[0])), output)
    else:
        pieces = list(map(reader.piece, sources))
        alone = pieces[0] if len(pieces) == 1 and isinstance(pieces[0], Excerpt) else None
        if alone and not (plan := reading.origin_of(alone.motion, Path(sources[0]))):
            plotting.plot(alone.motion[alone.frames], output)
        else:
            joined = [plan] if alone and plan else pieces
            plotting.plot(reading.stitched(joined, method, window, trim, no_foot_planting), output)
    print(f"Wrote {output}")
