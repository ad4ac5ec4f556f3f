"""A frame of the video as HTML, with the marked joints and the result drawn over it."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image

from motiondb.editing import Footage
from motiondb_cli.studio.markup import Html, tag

Pixels = Mapping[str, Sequence[float]]

ARM, LEG, SIDES = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"), ("left", "right")
LIMBS = [[f"{side}_{part}" for part in parts] for parts in (ARM, LEG) for side in SIDES]
JOINTS = ("head", *(joint for limb in LIMBS for joint in limb))  # in the order they are asked for
BONES = (
    *((limb[at], limb[at + 1]) for limb in LIMBS for at in (0, 1)),
    *((f"{side}_shoulder", f"{side}_hip") for side in SIDES),
    *((f"left_{part}", f"right_{part}") for part in ("shoulder", "hip")),
)
SHOWN_PIXELS = 900  # on the longer side
SIDE_COLOURS = {"left": "#1a73f0", "right": "#f0421f"}
TRUNK_COLOUR, RESULT_COLOUR = "#9a6cf0", "#39e66b"
JOINT_SHARE = 0.009  # a joint's radius, of the picture's longer side
MOST_ZOOM = 6.0


@dataclass(frozen=True)
class Crop:
    """The part of the frame that shows. `left` and `top` are in its pixels."""

    zoom: float = 1.0
    left: float = 0.0
    top: float = 0.0

    def zoomed(self, factor: float, u: float, v: float, size: tuple[int, int]) -> Crop:
        """The pixel (u, v) stays where it is on the page, as far as the frame's edges allow."""
        zoom = min(max(self.zoom * factor, 1), MOST_ZOOM)
        left, top = (
            min(max(at - (at - edge) * self.zoom / zoom, 0), side - side / zoom)
            for at, edge, side in zip((u, v), (self.left, self.top), size, strict=True)
        )
        return Crop(zoom, left, top)


def pane(footage: Footage) -> Html:
    """Makes room for the picture beside the view."""
    return Html(f"<style>:root {{ --aspect: {footage.size[0] / footage.size[1]:.5f} }}</style>")


def picture(
    footage: Footage, seconds: float, crop: Crop, marks: Pixels, guessed: bool, solved: Pixels
) -> Html:
    width, height = (side / crop.zoom for side in footage.size)
    joints = (
        tag(
            "circle",
            tag("title", joint.replace("_", " ")),
            cx=f"{u:.1f}",
            cy=f"{v:.1f}",
            r=JOINT_SHARE * max(width, height),
            fill=colour_of(joint),
            data_joint=joint,
        )
        for joint, (u, v, *_) in marks.items()
    )
    figure = tag("g", *_bones(marks), *joints, class_="figure" + " guess" * guessed)
    result = tag("g", *_bones(solved, RESULT_COLOUR), id="solved")
    box = f"{crop.left:g} {crop.top:g} {width:g} {height:g}"
    overlay = tag("svg", result, figure, id="marking", viewBox=box)
    source = f"data:image/jpeg;base64,{_jpeg(footage, seconds, crop)}"
    image = Html(f'<img src="{source}" alt="" decoding="sync">')  # too long to escape in each frame
    return tag("div", tag("div", image, overlay, class_="picture"), id="pane")


def colour_of(*joints: str) -> str:
    sides = {joint.partition("_")[0] for joint in joints}
    return SIDE_COLOURS.get(sides.pop(), TRUNK_COLOUR) if len(sides) == 1 else TRUNK_COLOUR


def _bones(pixels: Pixels, colour: str | None = None) -> Iterator[Html]:
    for a, b in (bone for bone in BONES if pixels.keys() >= set(bone)):
        ends = zip(("x1", "y1", "x2", "y2"), (*pixels[a][:2], *pixels[b][:2]), strict=True)
        places = {name: f"{value:.1f}" for name, value in ends}
        yield tag("line", stroke=colour or colour_of(a, b), **places)


@lru_cache(maxsize=1)
def _jpeg(footage: Footage, seconds: float, crop: Crop) -> str:
    scale = min(SHOWN_PIXELS * crop.zoom / max(footage.size), 1)
    width, height = (max(round(own * scale), 1) for own in footage.size)
    frame = Image.fromarray(footage.at(seconds, (width, height))).convert("RGB")
    left, top = crop.left * scale, crop.top * scale
    box = left, top, min(left + width / crop.zoom, width), min(top + height / crop.zoom, height)
    shown = (max(round(own * SHOWN_PIXELS / max(footage.size)), 1) for own in footage.size)
    if crop.zoom > 1:
        frame = frame.resize((next(shown), next(shown)), box=box)
    frame.save(stream := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(stream.getvalue()).decode()
