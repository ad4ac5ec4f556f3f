from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from motiondb_cli import options, usage


def query(
    database: options.DatabaseFile,
    output: options.MotionOutput,
    path: options.PathFile = None,
    speed: options.Speed = None,
    standing: Annotated[
        Literal["start", "end", "both"] | None, Option(help="Where on the path the body stands.")
    ] = None,
    curves: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Curves to follow, like those that `curves` writes."),
    ] = None,
    keypoints: options.Keypoints = None,
    keypoints_fps: options.KeypointsFps = None,
    keys: Annotated[
        Path | None,
        Option(metavar="FILE.toml", help="Marks, poses and clips to hit, and what to keep out of."),
    ] = None,
    like: Annotated[
        str | None,
        Option(metavar="PIECE", help="A motion of any rig, to rebuild from the capture."),
    ] = None,
    joints: Annotated[
        str | None,
        Option(
            metavar="NAME,...", help="The parts that --like is for, like arms,head. [default: all]"
        ),
    ] = None,
    tags: Annotated[
        str | None,
        Option(metavar="WORDS", help='Play only frames that fit, like "walk and not stop".'),
    ] = None,
    seconds: Annotated[
        float | None,
        Option(metavar="SECONDS", help="The result's length. Alone: the most probable motion."),
    ] = None,
    tempo: options.Tempo = None,
    fit: Annotated[
        bool, Option("--fit", help="Displace the body onto the curves, keypoints or --like.")
    ] = False,
    greedy: Annotated[
        bool,
        Option("--greedy", help="Take the best next segment each time, not the best sequence."),
    ] = False,
    seed: Annotated[
        int | None,
        Option(metavar="N", help="Draw one of many good results. [default: the best]"),
    ] = None,
    takes: Annotated[
        int | None,
        Option(
            callback=usage.between(1, options.MOST_TAKES),
            metavar="N",
            help="Write N different results, as OUT_1 and so on.",
        ),
    ] = None,
    earlier: Annotated[
        Path | None, Option("--from", metavar="PLAN", help="The plan that --redo is for.")
    ] = None,
    redo: Annotated[
        str | None, Option(metavar="A:B", help="The seconds to solve again. The rest is unchanged.")
    ] = None,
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
    """Make motion that follows a path, curves, keys or a video.

    Its plan is saved beside it.

    Examples:
      motiondb query db.h5 --path route.csv --speed 1.2 -o walk.bvh
      motiondb query db.h5 --seconds 10 --tags "walk and not stop" -o any.bvh
    """
    usage.only_for(
        "--path", path, {"--speed": speed}, "For speed alone, give curves a speed column."
    )
    usage.only_for("--path", path, {"--standing": standing}, "In keys, give a speed of 0.")
    usage.only_for("--keypoints", keypoints, {"--keypoints-fps": keypoints_fps})
    usage.only_for("--like", like, {"--joints": joints})
    fitted = curves or keypoints or like or earlier
    usage.only_for(
        "--curves, --keypoints or --like", fitted, {"--fit": fit}, "Keys are always hit."
    )
    usage.only_for("--redo", redo, {"--from": earlier}, "Give its seconds, like --redo 4:6.")
    usage.only_for("--from", earlier, {"--redo": redo}, "Give that the plan.")
    usage.not_with("--redo", earlier, {"--seconds": seconds}, "The length is kept.")
    if not (path or curves or keypoints or keys or like or earlier) and seconds is None:
        raise usage.UsageError(
            "nothing is asked for. Give --path, --curves or --seconds, "
            "or --keys, --keypoints or --like."
        )

    from motiondb.decode.querying import Request
    from motiondb.decode.redoing import redo_request
    from motiondb.decode.search import Manner
    from motiondb.decode.sizing import Sizing
    from motiondb.decode.takes import takes_explained
    from motiondb.decode.tolerance import Tolerance
    from motiondb.errors import in_file
    from motiondb.files import check_output, numbered, plan_beside
    from motiondb.plan.plan_file import load_plan
    from motiondb_cli import planned, reading, writing
    from motiondb_cli.asking import Asked
    from motiondb_cli.settings import ends_of

    asked = Asked(
        path, speed, standing, curves, keys, like, joints, tags, tempo, keypoints, keypoints_fps
    )
    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    inputs = [database, *asked.files()]
    writers = [
        writing.Writer(
            numbered(output, number), export, inputs, report and numbered(report, number)
        )
        for number in (range(1, takes + 1) if takes else [None])
    ]
    for writer in writers:
        check_output(plan_beside(writer.output), (".json",))
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    constraints = asked.constraints(reading.Reader(units, up, rig, source_fps))
    db = reading.database(database)
    for writer in writers:
        writer.made_from(db)
    sizing = Sizing.of(db, export)
    if earlier and redo:
        plan = load_plan(earlier, database=db)
        seconds_again = ends_of("--redo", redo, (0, 1e9), "4:6")
        with in_file(earlier):
            sizing.require_body_of(plan)
        request = redo_request(plan, *seconds_again, constraints, sizing, fit=fit)
    else:
        request = Request.of(db, constraints, seconds, fit, sizing)
    manner = Manner(greedy, seed)
    results = takes_explained(request, takes, manner) if takes else [request.answered(manner)]
    planned.write_planned(
        [result for _, result in results], writers, limits, as_json, as_takes=bool(takes)
    )
