from __future__ import annotations

from typing import Annotated

import typer

from motiondb_cli import options


def render(
    source: Annotated[
        str, typer.Argument(metavar="MOTION", help="FILE, FILE@START:STOP or a plan.")
    ],
    output: options.Output,
    frames: Annotated[int, typer.Option(metavar="N", help="The poses in a .png strip.")] = 12,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Draw a stick figure, as an animated .gif or a .png strip.

    Example: motiondb render walk.bvh -o walk.gif
    """
    from motiondb.files import check_output
    from motiondb.render import stick_figure
    from motiondb_cli.reading import Reader

    check_output(output, stick_figure.RENDER_SUFFIXES)
    stick_figure.draw(Reader(units, up, rig, source_fps).motion(source), output, frames=frames)
    print(f"Wrote {output}")
