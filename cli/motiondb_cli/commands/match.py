from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from motiondb_cli import options, window


def match(
    database: Annotated[Path, typer.Argument(metavar="DB.h5", help="A database from build.")],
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
        Option(metavar="WORDS", help="For the rows that have none. [default: everyday motion]"),
    ] = None,
    half_life: Annotated[
        float | None,
        Option(metavar="S", help="In which the body comes half way to the stick. [default: 0.2]"),
    ] = None,
    tempo: options.Tempo = None,
    weights: Annotated[
        str | None,
        Option(metavar="GROUP=W,...", help="In place of the database's, like path=2,facing=1."),
    ] = None,
    bias: Annotated[
        str | None,
        Option(metavar="CLIP=COST,...", help="Added to these clips, like limp=2,stroll=-0.5."),
    ] = None,
    no_foot_planting: options.NoFootPlanting = False,
    tolerance: options.Tolerance = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    report: options.Report = None,
    as_json: options.Json = False,
    rig: options.RigFile = None,
) -> None:
    """Steer a character by motion matching, as a game would. Its plan is saved beside it.

    Example: motiondb match db.h5 --stick stick.csv -o run.bvh
    """
    offline = {"--stick": stick, "--tolerance": tolerance, "--report": report, "--json": as_json}
    own = {"--actions": actions, "--character": character}
    output = window.output_for(live, output, offline, own)
    if stick is None and not live:
        raise typer.BadParameter("give --stick, or --live")
    from motiondb.control.handling import Handling
    from motiondb.control.matcher import Matcher
    from motiondb.control.matching import match_explained
    from motiondb.database.feature_set import parse_weights
    from motiondb.decode.tolerance import Tolerance
    from motiondb.files import check_output, plan_beside
    from motiondb.plan.stick import Stick
    from motiondb_cli import console, quality, reading, writing
    from motiondb_cli.asking import costs_of, ends_of

    export = reading.Export(skeleton, rig, fps, root_motion, sidecar)
    writer = writing.Writer(output, export, reading.files_of(database, stick), report)
    check_output(plan_beside(output), (".json",))
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    given: dict[str, Any] = {
        "half_life_seconds": half_life,
        "tempo": tempo and ends_of("--tempo", tempo, (1, 1), "0.5:1.5"),
        "weights": weights and parse_weights(weights),
        "bias": bias and costs_of("--bias", bias),
        "foot_locking": not no_foot_planting,
    }
    handling = Handling(**{name: value for name, value in given.items() if value not in (None, "")})
    asked = None if stick is None else Stick.read(stick)
    writer.made_from(db := reading.database(database))
    if asked is None:
        named = [name.strip() for name in (actions or "").split(",") if name.strip()]
        window.run(Matcher(db, tags=tags, handling=handling), writer, character, tags, named)
        return
    # Retargeting scales the travel with the body, so the stick is first scaled the other way.
    scale = writer.scale(db.take(0, 1).poses)
    with console.progress() as progress:
        result = match_explained(
            db,
            asked.scaled(1 / scale),
            handling,
            tags=tags,
            explain=bool(report),
            progress=progress,
        )
    quality.write_queried([result], [writer], limits, as_json, scale, as_takes=False)
