from __future__ import annotations

from typing import Annotated

import typer

from motiondb_cli import options


def curves(
    source: Annotated[str, typer.Argument(metavar="IN", help="FILE, FILE@START:STOP or a plan.")],
    output: options.Output,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Separated by commas, like left_knee.angle,head.y,speed. "
            "[default: the limbs' angles, speed and turn_rate]",
        ),
    ] = None,
    fps: options.Fps = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write a motion's curves as CSV, to edit and query with.

    Example: motiondb curves squats.bvh --fps 10 -o squats.csv
    """
    import motiondb
    from motiondb.files import check_output
    from motiondb_cli.reading import Reader, files_of

    check_output(output, (".csv",), files_of(source))
    motion = Reader(units, up, rig, source_fps).motion(source)
    names = [name.strip() for name in (columns or "").split(",") if name.strip()]
    found = motiondb.FollowCurves.of(motion, columns=names, fps=fps)
    found.write(output)
    print(
        f"Wrote {output}: {motion.seconds:.2f} s of {', '.join(t.channel for t in found.targets)}"
    )
