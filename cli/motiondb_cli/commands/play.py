from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb_cli import options, usage


def play(
    script: Annotated[
        Path | None, Argument(metavar="SCRIPT.xml", help="Who does and says what.")
    ] = None,
    output: Annotated[
        Path | None,
        options.output("FILE", "A film, a .glb of the scene, a .wav, or motion to write."),
    ] = None,
    check: Annotated[bool, Option("--check", help="Print the timeline, and any fault.")] = False,
    live: Annotated[
        bool, Option("--live", help="Take more scripts and give events, as JSON lines.")
    ] = False,
    stepped: Annotated[
        bool, Option("--stepped", help="With --live: time passes only on a step message.")
    ] = False,
    schema: Annotated[bool, Option("--schema", help="Print the XML Schema of scripts.")] = False,
    size: options.Size = None,
    fps: Annotated[
        float | None,
        Option(metavar="RATE", help="The frame rate. [default: 60; 30 for an .mp4; 25 for a .gif]"),
    ] = None,
    frames: options.SheetFrames = None,
    at: options.StillTime = None,
    fine: options.Fine = False,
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
    """Carry out a script of walks, gestures, speech and shots.

    Examples:
      motiondb play scene.xml --check
      motiondb play scene.xml -o scene.mp4
    """
    if schema:
        from motiondb.stage.script.schema import script_schema

        print(script_schema(), end="")
        return
    if script is None or not (output or check or live):
        raise usage.UsageError("nothing is asked for. Give a script, and -o, --check or --live.")
    usage.only_for("--live", live, {"--stepped": stepped})
    usage.not_with("--live", live, {"--check": check, "--json": as_json})
    from motiondb.files import files_read
    from motiondb.stage.acting import stage
    from motiondb.stage.script.script import read_script
    from motiondb_cli import console, performing, reading, settings, writing

    read_as = asdict(reading.Reader(units, up, rig, source_fps))
    read = read_script(script)
    pixels = None if size is None else settings.size_of(size)
    export = writing.Export(skeleton, rig, fps, root_motion, sidecar)
    target = output and performing.Target(output, export, report, pixels, frames, at, fine)
    if target:
        target.check([script, *read.files()])
    rate = target.stage_fps if target else stage.USUAL_FPS
    with files_read() as opened:
        if live:
            from motiondb_cli.messages import converse

            own = stage.Stage(read, fps=rate, record=bool(target), appearance=False, **read_as)
            converse(own, stepped=stepped)
            if not target:
                return
        performance = own.performance() if live else stage.play(read, fps=rate, **read_as)
    if not target:
        performing.require_filmable(performance)
    written = target.write(performance, opened) if target else []
    console.give_figures(performing.figures_of(performance, written), as_json)
    if not (as_json or live):
        lines = performing.timeline(performance) if check else []
        print(*lines, *(f"Wrote {path}: {performance.seconds:.2f} s" for path in written), sep="\n")
