"""The options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Output = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]
LiveOutput = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="FILE", help="The file to write, or with --live to record to."
    ),
]
Live = Annotated[bool, Option("--live", help="Steer in a window, by keyboard or gamepad.")]
LiveCharacter = Annotated[
    Path | None,
    Option(metavar="FILE", help="With --live: show this, which the database was built on."),
]
Json = Annotated[bool, Option("--json", help="Print the figures as JSON.")]
Jobs = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", help="Workers. [default: one for each core]")
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler: tcp://HOST:PORT."),
]

Units = Annotated[
    str | None,
    Option(metavar="UNIT", help="m, cm, mm, in, cmu, or metres per unit. [default: detected]"),
]
Up = Annotated[str | None, Option(metavar="AXIS", help="The sources' up axis. [default: detected]")]
RigFile = Annotated[
    Path | None, Option("--rig", metavar="FILE", help="A TOML file that names roles, units or up.")
]
SourceFps = Annotated[
    float | None, Option(metavar="RATE", help="The sources' frame rate, if theirs is wrong.")
]

Fps = Annotated[float | None, Option(metavar="RATE", help="Write at this frame rate.")]
SkeletonFile = Annotated[
    Path | None,
    Option(
        "--skeleton", metavar="FILE", help="Write on this file's skeleton, or into its character."
    ),
]
RootMotion = Annotated[
    Literal["keep", "bake", "remove"],
    Option(help="Leave the travel as it is, put it in a root bone, or take it out."),
]
Sidecar = Annotated[
    bool, Option("--sidecar", help="Also write each frame's labels and the footsteps as JSON.")
]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a page that shows and explains it.")
]
Tolerance = Annotated[
    str | None,
    Option(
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
    str | None, Option("--tags", metavar="WORDS", help="Blend only the gait cycles with these.")
]

Pieces = Annotated[
    list[str], Argument(metavar="PIECE...", help="FILE, FILE@START:STOP in frames, or a plan.")
]
Method = Annotated[
    Literal["wavelet", "crossfade", "inertialize", "cut"] | None,
    Option(help="How pieces are joined. [default: wavelet]"),
]
Window = Annotated[
    float | None,
    Option(metavar="S", help="A join's reach to each side of its seam. [default: 0.4]"),
]
Trim = Annotated[float, Option(metavar="S", help="How far an open end may move to the best join.")]
NoFootPlanting = Annotated[
    bool, Option("--no-foot-planting", help="Leave the feet as the join puts them.")
]
Keypoints = Annotated[
    Path | None,
    Option(metavar="FILE", help="A video's 2D joints: our CSV, or OpenPose, COCO or BlazePose."),
]
KeypointsFps = Annotated[
    float | None,
    Option(metavar="RATE", help="The video's rate, for keypoints that count frames. [default: 30]"),
]
Size = Annotated[
    str | None, Option(metavar="WxH", help="Pixels. [default: 1280x720; 640x360 for a .gif]")
]
SheetFrames = Annotated[
    int | None, Option(metavar="N", help="The pictures on a .png sheet. [default: 12]")
]
StillTime = Annotated[
    float | None, Option(metavar="S", help="Write one .png picture, of this time.")
]
Fine = Annotated[
    bool, Option("--fine", help="Give a movie a still's shadows and blur, more slowly.")
]
