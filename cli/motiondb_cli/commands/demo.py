from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from motiondb_cli import options

JOBS = """\
[defaults]
command = "stitch"

[[job]]
inputs = ["clips/start.bvh", "clips/walk.bvh", "clips/stop.bvh"]
output = "joins/start_walk_stop.bvh"

[[job]]
inputs = ["clips/walk.bvh@0:150", "clips/walk_to_run.bvh", "clips/run.bvh"]
output = "joins/walk_to_run.bvh"

[[job]]
inputs = ["clips/squats.bvh", "clips/jumping_jacks.bvh"]
output = "joins/workout.bvh"
"""

ROUTE = [(0, 0), (0, 4), (3, 4), (4.2, 4.3), (5, 5.1), (5.2, 6.2), (4.7, 7.2), (3.7, 7.7), (0, 7.7)]
# Stand, squat twice, then raise both arms. An empty cell leaves that joint free.
CURVES = [
    ("time", "left_knee.angle", "right_knee.angle", "left_wrist.y", "right_wrist.y"),
    (0, 10, 10, 0.9, 0.9),
    *((time, knee, knee, "", "") for time, knee in [(1, 10), (2, 105), (3, 10), (4, 105)]),
    (5, 10, 10, 0.9, 0.9),
    (5.5, "", "", 0.95, 0.95),
    (6.2, "", "", 1.95, 1.95),
    (6.9, "", "", 1.95, 1.95),
    (7.6, "", "", 0.95, 0.95),
    (8.5, 10, 10, 0.9, 0.9),
]
STEPS = (
    "build clips --mirror -o db.h5",
    "query db.h5 --path route.csv --speed 1.2 -o walk.bvh",
    "query db.h5 --curves curves.csv -o exercise.bvh",
    "batch jobs.toml",
    "plot db.h5 -o db.png",
    "plot walk.plan.json -o walk.png",
    "plot exercise.plan.json -o exercise.png",
    "render walk.bvh --overlay path,footprints -o walk.gif",
)
SHOW_STEPS = (
    "build clips --mirror -o db.h5",
    "play show.xml --check",
    "play show.xml -o show.mp4",
)
MARK = ".motiondb-demo"


def demo(
    output: Annotated[Path, options.output("DIR", "The folder to fill.")] = Path("demo"),
    show: Annotated[
        bool, Option("--show", help="Film a scripted scene of two characters instead.")
    ] = False,
) -> None:
    """Run the main job on generated clips.

    Examples:
      motiondb demo
      motiondb demo --show -o show
    """
    from motiondb.errors import MotiondbError
    from motiondb.files import write_text
    from motiondb.formats.tables import write_table
    from motiondb.render.ffmpeg import import_av
    from motiondb_datasets import write_demo_clips

    if show:
        import_av("the show's film", output / "show.mp4")
    if (
        output.exists()
        and not (output / MARK).exists()
        and (output.is_file() or any(output.iterdir()))
    ):
        raise MotiondbError("this holds other files. Give -o a new or empty folder.", output)
    write_text(output / MARK, "`motiondb demo` may overwrite its files in this folder.\n")
    count, folder = len(write_demo_clips(output / "clips")), shlex.quote(str(output))
    if show:
        write_show(output, silent=not _can_speak())
        print(f"Wrote {count} generated clips, some gestures and show.xml\n\n$ cd {folder}")
        _run(SHOW_STEPS, output)
        print(f"\nEverything is in {folder}. Open show.mp4. Edit show.xml, and play it again.")
        return
    write_table(output / "route.csv", ("x", "z"), ROUTE)
    write_table(output / "curves.csv", [str(name) for name in CURVES[0]], CURVES[1:])
    write_text(output / "jobs.toml", JOBS)
    print(f"Wrote {count} generated clips, route.csv, curves.csv and jobs.toml\n\n$ cd {folder}")
    _run(STEPS, output)
    print(
        f"\nEverything is in {folder}. Open walk.gif, and walk.png to see how it was made. Next:\n"
        "  - Edit route.csv or curves.csv there, and run its query again.\n"
        "  - Use your own capture: motiondb build YOUR_FOLDER --mirror -o mine.h5"
    )


def _can_speak() -> bool:
    from motiondb.errors import held_warnings, warn
    from motiondb.stage.speech.engines import NoEngine
    from motiondb.stage.speech.voices import open_voice

    try:
        with held_warnings():  # playing gives them
            open_voice()
    except NoEngine as lack:
        warn(f"the show will be silent, as {lack}")
        return False
    return True


def write_show(folder: Path, *, silent: bool = False) -> None:
    from importlib.resources import files

    from motiondb.files import write_text
    from motiondb.formats.export import save
    from motiondb_datasets.gestures import demo_gestures

    for name, motion in demo_gestures().items():
        save(motion, folder / "gestures" / f"{name}.bvh")
    text = (files("motiondb_cli") / "show.xml").read_text("utf-8")
    voice = 'voice="silent" ' * silent
    write_text(folder / "show.xml", text.replace("<character ", f"<character {voice}"))


def _run(steps: tuple[str, ...], folder: Path) -> None:
    from contextlib import chdir

    from motiondb_cli import main

    with chdir(folder):
        for step in steps:
            print(f"\n$ motiondb {step}", flush=True)
            if status := main(step.split()):
                raise typer.Exit(status)
