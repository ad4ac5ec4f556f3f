from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb_cli import options, usage


def plot(
    sources: Annotated[
        list[str],
        Argument(
            metavar="DB.h5|PIECE...", help="A database, or pieces, which are joined as by stitch."
        ),
    ],
    output: Annotated[Path, options.output("FILE", "A .png or .svg to write.")],
    blend: Annotated[
        bool, Option("--blend", help="Plot the database's gait cycles and their weights.")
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
    """Plot a database's graph or blend space, or a result's seams.

    Examples:
      motiondb plot db.h5 -o db.png
      motiondb plot walk.plan.json -o walk.svg
    """
    from motiondb.diagnostics import plotting
    from motiondb.files import check_output
    from motiondb.joins.excerpts import Excerpt
    from motiondb_cli import reading

    check_output(output, plotting.PLOT_SUFFIXES)
    reader = reading.Reader(units, up, rig, source_fps)
    whole = len(sources) == 1 and reading.is_database(sources[0])
    blending = {"--blend": blend, "--parameters": parameters, "--tags": tags}
    usage.only_for("one database", whole, blending, "Leave it out.")
    if blend or parameters or tags:
        from motiondb.control.blend.space import BlendSpace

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
