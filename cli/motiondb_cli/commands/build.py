from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb.errors import counted
from motiondb_cli import options


def build(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Motion files or folders.")],
    output: Annotated[Path, options.output("DB.h5", "The database to write.")],
    mirror: Annotated[bool, Option("--mirror", help="Add each clip's mirror image.")] = False,
    fps: Annotated[
        float | None,
        Option(
            metavar="RATE",
            help="The frame rate. [default: the sources' most common one, at most 60]",
        ),
    ] = None,
    skeleton: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Put all clips on this file's skeleton. [default: the one with most frames]",
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Tags and more. [default: labels.csv beside the sources]"),
    ] = None,
    joints: Annotated[
        str,
        Option(
            metavar="NAME,...",
            show_default=False,
            help="Roles or names of the joints that motion matching compares. [default: the feet]",
        ),
    ] = "",
    times: Annotated[
        str | None,
        Option(metavar="SECONDS,...", help="When ahead it compares the path. [default: 1/3,2/3,1]"),
    ] = None,
    weights: Annotated[
        str,
        Option(
            metavar="GROUP=W,...",
            show_default=False,
            help="How much it heeds positions, velocities, pelvis, path and facing.",
        ),
    ] = "",
    update: Annotated[
        bool,
        Option("--update", help="Redo only what has changed since the output was built."),
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail on a bad file instead of skipping it.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Make a database from motion capture.

    Examples:
      motiondb build mocap/ --mirror -o db.h5
      motiondb build mocap/ new_takes/ --mirror --update -o db.h5
    """
    import motiondb_preprocessing
    from motiondb.database.feature_set import Features, parse_times, parse_weights
    from motiondb.database.store import SUFFIXES, DamagedDatabaseError, open_database, save_database
    from motiondb.errors import warn
    from motiondb.files import check_output
    from motiondb_cli import console
    from motiondb_cli.describing import database_facts, database_lines
    from motiondb_cli.process import terminating_as_ctrl_c
    from motiondb_cli.reading import Reader
    from motiondb_cli.settings import names_of

    check_output(output, SUFFIXES, sources)
    Reader(units, up, rig, source_fps)  # refuses a bad flag as every command does
    features = Features(
        names_of(joints),
        Features().times if times is None else parse_times(times),
        parse_weights(weights),
    )
    try:
        earlier = open_database(output, check=True) if update and output.exists() else None
    except DamagedDatabaseError:
        warn("the database is damaged, so all of it is built again.", output)
        earlier = None
    with terminating_as_ctrl_c(), console.progress() as progress:
        db = motiondb_preprocessing.build(
            *sources,
            mirror=mirror,
            fps=fps,
            skeleton=skeleton,
            units=units,
            up=up,
            rig=rig,
            source_fps=source_fps,
            labels=labels,
            features=features,
            update=earlier,
            strict=strict,
            jobs=jobs,
            progress=progress,
            scheduler=scheduler,
            scratch=output.parent,
        )
        old = earlier and {(clip.source, clip.recipe) for clip in earlier.clips}
        del earlier  # some systems cannot replace a file that is mapped
        save_database(db, output)
    console.give_figures(facts := database_facts(db), as_json=False)
    lines = database_lines(facts)
    if old:
        own = {(clip.source, clip.recipe) for clip in db.clips}
        lines.append(f"{counted(len(own & old), 'clip')} unchanged, {len(own - old)} prepared")
    print(f"Wrote {output}", *lines, sep="\n  ")
