from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb_cli import options, usage


def curves(
    source: Annotated[
        str,
        Argument(
            metavar="PIECE|DB.h5",
            help="FILE, FILE@START:STOP in frames, or a plan. With --keypoints, a database.",
        ),
    ],
    output: Annotated[Path, options.output("FILE.csv", "The table to write.")],
    columns: Annotated[
        str | None,
        Option(
            metavar="NAME,...",
            help="The curves to write, like left_knee.angle,head.y,speed. "
            "[default: the limbs' angles, speed and turn_rate]",
        ),
    ] = None,
    keypoints: options.Keypoints = None,
    keypoints_fps: options.KeypointsFps = None,
    fps: Annotated[
        float | None, Option(metavar="RATE", help="Rows a second. [default: one for each frame]")
    ] = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write the curves of a motion or a video, to query with.

    Examples:
      motiondb curves mocap/squats.bvh --fps 10 -o squats.csv
      motiondb curves db.h5 --keypoints dance.json -o dance.csv
    """
    usage.only_for("--keypoints", keypoints, {"--keypoints-fps": keypoints_fps})

    import motiondb
    from motiondb.files import check_output
    from motiondb_cli.reading import Reader, database, files_of
    from motiondb_cli.settings import names_of

    check_output(output, (".csv",), files_of(source, keypoints))
    names = names_of(columns)
    if keypoints is None:
        motion = Reader(units, up, rig, source_fps).motion(source)
        found, seconds = motiondb.FollowCurves.of(motion, columns=names, fps=fps), motion.seconds
    else:
        video = motiondb.FollowKeypoints.read(keypoints, fps=keypoints_fps)
        found = video.reconstruction(database(Path(source))).curves(columns=names, fps=fps)
        seconds = found.targets[0].times[-1]
    found.write(output)
    print(f"Wrote {output}: {seconds:.2f} s of {', '.join(t.channel for t in found.targets)}")
