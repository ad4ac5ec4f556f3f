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
    method: options.Method = None,
    window: options.Window = None,
    trim: options.Trim = 0.5,
    no_foot_planting: options.NoFootPlanting = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Plot a database's transitions, or a result's seams, feet and fit, as .png or .svg.

    Example: motiondb plot walk.plan.json -o walk.png
    """
    from motiondb.diagnostics import plotting
    from motiondb.files import check_output
    from motiondb_cli import reading

    check_output(output, plotting.PLOT_SUFFIXES)
    reader = reading.Reader(units, up, rig, source_fps)
    if len(sources) == 1 and reading.is_database(sources[0]):
        plotting.plot(reading.database(Path(sources[0])), output)
    elif len(sources) == 1 and not sources[0].lower().endswith(".json"):
        motion = reader.motion(sources[0])
        plotting.plot(reading.origin_of(motion, Path(sources[0])) or motion, output)
    else:
        pieces = list(map(reader.piece, sources))
        plotting.plot(reading.stitched(pieces, method, window, trim, no_foot_planting), output)
    print(f"Wrote {output}")
