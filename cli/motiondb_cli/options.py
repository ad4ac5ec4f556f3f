"""The options that several commands share."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from motiondb_cli.usage import between

MOST_TAKES = 100
READING, WRITING = "Reading motion files", "Writing motion"  # sections of the help

DatabaseFile = Annotated[Path, Argument(metavar="DB.h5", help="A database from build.")]


def output(metavar: str, text: str) -> Any:
    return Option("--output", "-o", metavar=metavar, help=text)


MotionOutput = Annotated[Path, output("FILE", "A .bvh, .glb, .npz, .fbx or .x3d to write.")]
LiveOutput = Annotated[
    Path | None,
    output("FILE", "A .bvh, .glb, .npz, .fbx or .x3d to write, or with --live to record to."),
]
Live = Annotated[bool, Option("--live", help="Steer in a window, by keyboard or gamepad.")]
LiveCharacter = Annotated[
    Path | None,
    Option(metavar="FILE", help="With --live: show this, which the database was built on."),
]
Json = Annotated[bool, Option("--json", help="Print the figures as JSON.")]
Jobs = Annotated[
    int | None,
    Option(callback=between(1, 1024), metavar="N", help="Workers. [default: one for each core]"),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler: tcp://HOST:PORT."),
]

reading_option = partial(Option, rich_help_panel=READING)
Units = Annotated[
    str | None,
    reading_option(
        metavar="UNIT", help="m, cm, mm, in, cmu, or metres per unit. [default: detected]"
    ),
]
Up = Annotated[
    str | None,
    reading_option(
        metavar="AXIS", help="The up axis: x, y, z, or one with a minus. [default: detected]"
    ),
]
RigFile = Annotated[
    Path | None,
    reading_option(
        "--rig", metavar="FILE.toml", help="A rig file, which names roles, units or up."
    ),
]
SourceFps = Annotated[
    float | None,
    reading_option(
        metavar="RATE", help="The frame rate, if theirs is wrong. [default: each file's own]"
    ),
]

writing_option = partial(Option, rich_help_panel=WRITING)
Fps = Annotated[
    float | None, writing_option(metavar="RATE", help="The frame rate. [default: the source's]")
]
SkeletonFile = Annotated[
    Path | None,
    writing_option(
        "--skeleton", metavar="FILE", help="Write on this file's skeleton, or into its character."
    ),
]
SkeletonRig = Annotated[
    Path | None,
    writing_option("--rig", metavar="FILE.toml", help="A rig file for the --skeleton."),
]
RootMotion = Annotated[
    Literal["keep", "bake", "remove"],
    writing_option(help="Leave the travel as it is, put it in a root bone, or take it out."),
]
Sidecar = Annotated[
    bool,
    writing_option("--sidecar", help="Also write each frame's labels and the footsteps as JSON."),
]
Report = Annotated[
    Path | None,
    writing_option(metavar="FILE.html", help="Also write a page that shows and explains it."),
]

PathFile = Annotated[
    Path | None, Option("--path", metavar="FILE.csv", help="A path to walk: x,z in metres.")
]
Speed = Annotated[
    float | None,
    Option(metavar="M/S", help="The mean speed along --path. [default: the capture's usual pace]"),
]
Tolerance = Annotated[
    str | None,
    writing_option(
        metavar="LIMITS",
        help="Fail and write nothing beyond these: auto for any miss that would show, a number in "
        "metres or degrees, or limits like 2cm,10deg,seams=15cm.",
    ),
]
Tempo = Annotated[
    str | None,
    Option(metavar="A:B", help="How slowly and quickly capture may play. [default: 0.75:1.33]"),
]
Parameters = Annotated[
    Path | None,
    Option(metavar="FILE.csv", help="Your own parameters of each clip, like clip,mood."),
]
CycleTags = Annotated[
    str | None, Option("--tags", metavar="WORDS", help="Blend only the gait cycles that fit these.")
]

Method = Annotated[
    Literal["wavelet", "crossfade", "inertialize", "cut"] | None,
    Option(help="How pieces are joined. [default: wavelet]"),
]
Window = Annotated[
    float | None,
    Option(metavar="SECONDS", help="A join's reach to each side of its seam. [default: 0.4]"),
]
Trim = Annotated[
    float, Option(metavar="SECONDS", help="How far an open end may move to the best join.")
]
NoFootPlanting = Annotated[
    bool, Option("--no-foot-planting", help="Do not hold planted feet in place.")
]
Keypoints = Annotated[
    Path | None,
    Option(metavar="FILE", help="A video's 2D joints: our CSV, or OpenPose, COCO or BlazePose."),
]
KeypointsFps = Annotated[
    float | None,
    Option(
        metavar="RATE",
        help="The video's rate, for keypoints that count frames. [default: the file's own, or 30]",
    ),
]
Size = Annotated[
    str | None, Option(metavar="WxH", help="Pixels. [default: 1280x720; 640x360 for a .gif]")
]
SheetFrames = Annotated[
    int | None, Option(metavar="N", help="The pictures on a .png sheet. [default: 12]")
]
StillTime = Annotated[
    float | None, Option(metavar="SECONDS", help="Write one .png picture, of this time.")
]
Fine = Annotated[
    bool, Option("--fine", help="Give a movie a still's shadows and blur, more slowly.")
]
