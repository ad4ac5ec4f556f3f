"""A frame of the video as HTML, with the marked joints and the result drawn over it."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from PIL import Image

from motiondb.render.footage import Footage
from motiondb_cli.studio.marking import BONES
from motiondb_cli.studio.markup import Html, tag

Pixels = Mapping[str, Sequence[float]]

SHOWN_PIXELS = 800  # on the longer side
SIDE_COLOURS = {"left": "#2b8cff", "right": "#ff5a3c"}
TRUNK_COLOUR, RESULT_COLOUR = "#b58cff", "#39e66b"
JOINT_SHARE = 0.013  # a joint's radius, of the picture's height


def picture(footage: Footage, seconds: float, marks: Pixels, guessed: bool, solved: Pixels) -> Html:
    width, height = footage.size
    joints = (
        tag(
            "circle",
            tag("title", joint.replace("_", " ")),
            cx=f"{u:.1f}",
            cy=f"{v:.1f}",
            r=JOINT_SHARE * max(height, width / 2),
            fill=colour_of(joint),
            data_joint=joint,
        )
        for joint, (u, v, *_) in marks.items()
    )
    figure = tag("g", *_bones(marks), *joints, class_="figure" + " guess" * guessed)
    result = tag("g", *_bones(solved, RESULT_COLOUR), id="solved")
    overlay = tag("svg", result, figure, id="marking", viewBox=f"0 0 {width} {height}")
    image = f'<img src="data:image/jpeg;base64,{_jpeg(footage, seconds)}" alt="" decoding="sync">'
    return tag("div", Html(image), overlay, class_="picture")


def colour_of(*joints: str) -> str:
    sides = {joint.partition("_")[0] for joint in joints}
    return SIDE_COLOURS.get(sides.pop(), TRUNK_COLOUR) if len(sides) == 1 else TRUNK_COLOUR


def _bones(pixels: Pixels, colour: str | None = None) -> Iterator[Html]:
    for a, b in (bone for bone in BONES if pixels.keys() >= set(bone)):
        ends = zip(("x1", "y1", "x2", "y2"), (*pixels[a][:2], *pixels[b][:2]), strict=True)
        places = {name: f"{value:.1f}" for name, value in ends}
        yield tag("line", stroke=colour or colour_of(a, b), **places)


@lru_cache(maxsize=1)
def _jpeg(footage: Footage, seconds: float) -> str:
    width, height = (max(round(own * SHOWN_PIXELS / max(footage.size)), 1) for own in footage.size)
    frame = Image.fromarray(footage.at(seconds, (width, height))).convert("RGB")
    frame.save(stream := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(stream.getvalue()).decode()
