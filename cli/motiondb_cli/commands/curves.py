from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from motiondb_cli import options


def curves(
    source: Annotated[
        str,
        typer.Argument(
            metavar="IN", help="FILE, FILE@START:STOP or a plan. With --keypoints, a database."
        ),
    ],
    output: options.Output,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Separated by commas, like left_knee.angle,head.y,speed. "
            "[default: the limbs' angles, speed and turn_rate]",
        ),
    ] = None,
    keypoints: options.Keypoints = None,
    keypoints_fps: options.KeypointsFps = None,
    fps: options.Fps = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write the curves of a motion or a video as CSV, to edit and query with.

    Example: motiondb curves squats.bvh --fps 10 -o squats.csv
    """
    if keypoints_fps is not None and keypoints is None:
        raise typer.BadParameter("it needs --keypoints", param_hint="--keypoints-fps")

    import motiondb
    from motiondb.files import check_output
    from motiondb_cli.reading import Reader, database, files_of

    check_output(output, (".csv",), files_of(source, keypoints))
    names = [name.strip() for name in (columns or "").split(",") if name.strip()]
    if keypoints is None:
        motion = Reader(units, up, rig, source_fps).motion(source)
        found, seconds = motiondb.FollowCurves.of(motion, columns=names, fps=fps), motion.seconds
    else:
        video = motiondb.FollowKeypoints.read(keypoints, fps=keypoints_fps)
        found = video.reconstruction(database(Path(source))).curves(columns=names, fps=fps)
        seconds = found.targets[0].times[-1]
    found.write(output)
    print(f"Wrote {output}: {seconds:.2f} s of {', '.join(t.channel for t in found.targets)}")
