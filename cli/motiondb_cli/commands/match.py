from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from motiondb_cli import options, usage, window


def match(
    database: options.DatabaseFile,
    stick: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="time,vx,vz in m/s, and perhaps facing,tags,action."),
    ] = None,
    output: options.LiveOutput = None,
    live: options.Live = False,
    actions: Annotated[
        str | None, Option(metavar="TAG,...", help="With --live: what the keys 1 to 9 play.")
    ] = None,
    character: options.LiveCharacter = None,
    tags: Annotated[
        str | None,
        Option(
            metavar="WORDS", help="The tags of the rows that have none. [default: everyday motion]"
        ),
    ] = None,
    half_life: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The time in which the body comes half way to the stick. [default: 0.2]",
        ),
    ] = None,
    tempo: options.Tempo = None,
    weights: Annotated[
        str | None,
        Option(
            metavar="GROUP=W,...", help="Weights in place of the database's, like path=2,facing=1."
        ),
    ] = None,
    bias: Annotated[
        str | None,
        Option(
            metavar="CLIP=COST,...", help="A cost added to these clips, like limp=2,stroll=-0.5."
        ),
    ] = None,
    no_foot_planting: options.NoFootPlanting = False,
    tolerance: options.Tolerance = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    report: options.Report = None,
    as_json: options.Json = False,
    rig: options.SkeletonRig = None,
) -> None:
    """Steer a character by motion matching, as a game would.

    Its plan is saved beside it.

    Examples:
      motiondb match db.h5 --stick stick.csv -o run.bvh
      motiondb match db.h5 --live
    """
    offline = {"--stick": stick, "--tolerance": tolerance, "--report": report, "--json": as_json}
    own = {"--actions": actions, "--character": character}
    output = window.output_for(live, output, offline, own)
    if stick is None and not live:
        raise usage.UsageError("nothing is asked for. Give --stick or --live.")
    from motiondb.control.handling import Handling
    from motiondb.control.matcher import Matcher
    from motiondb.control.matching import match_explained
    from motiondb.database.feature_set import parse_weights
    from motiondb.decode.sizing import Sizing
    from motiondb.decode.tolerance import Tolerance
    from motiondb.files import check_output, plan_beside
    from motiondb.plan.stick import Stick
    from motiondb_cli import planned, reading, writing
    from motiondb_cli.settings import costs_of, names_of, tempo_of

    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    writer = writing.Writer(output, export, reading.files_of(database, stick), report)
    check_output(plan_beside(output), (".json",))
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    given: dict[str, Any] = {
        "half_life_seconds": half_life,
        "tempo": tempo and tempo_of(tempo),
        "weights": weights and parse_weights(weights),
        "bias": bias and costs_of("--bias", bias),
        "foot_locking": not no_foot_planting,
    }
    handling = Handling(**{name: value for name, value in given.items() if value not in (None, "")})
    asked = None if stick is None else Stick.read(stick)
    writer.made_from(db := reading.database(database))
    if asked is None:
        named = names_of(actions)
        window.run(Matcher(db, tags=tags, handling=handling), writer, character, tags, named)
        return
    sizing = Sizing.of(db, writer.export)
    result = match_explained(db, asked, handling, tags=tags, sizing=sizing, explain=bool(report))
    planned.write_planned([result], [writer], limits, as_json, as_takes=False)
