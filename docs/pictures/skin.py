"""Draws the pictures of docs/skin.md: every emotion on two skins, and water in close-up."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from motiondb.formats.model import composed, transforms
from motiondb.motion.skeleton import SIDES
from motiondb.render.gl.renderer import Renderer
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.camera import Camera
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.face.mixing import mixed
from motiondb.stage.figures import Figure
from motiondb.stage.hair.physics import Hairdo
from motiondb.stage.hair.styles import Hair
from motiondb.stage.person.building import person_of
from motiondb.stage.person.looks import Looks
from motiondb.stage.skin.complexion import Complexion
from motiondb.stage.skin.emotions import EMOTIONS, Mood
from motiondb_datasets import demo_clips

HERE, FPS, FELT_SECONDS = Path(__file__).resolve().parent, 30, 5.0
LIGHT = Looks(skin="#efc3a8", build=0.2), Hair(style="long", colour="#6b4226")
DARK = (
    Looks(skin="#7a4f38", brows="#1c1410", eyes="#4a2c18", top="#c9a24a", build=0.7),
    Hair(style="short", length=0.035, colour="#1c1410"),
)


class Sitter:
    def __init__(self, looks: Looks, hair: Hair) -> None:
        idle = demo_clips()["idle"].motion
        self._person, self._skin = person_of(idle, looks), head_surfaces(looks)[0]
        self._joints = transforms(idle.world_rotations[0], idle.world_positions[0])
        self._head = composed(self._joints[self._person.head], self._person.head_matrix)
        shoulders = [idle.skeleton.joint(f"{side}_shoulder") for side in SIDES]
        hairdo = Hairdo(hair, 0)
        hairdo.step(0, self._head, self._joints[shoulders, :, 3], np.zeros(3))
        self._strands = hairdo.strands(self._head)

    def figure(self, emotion: str, seconds: float) -> Figure:
        mood, complexion = Mood(), Complexion(self._skin)
        mood.feel(emotion)
        for _ in range(round(seconds * FPS)):
            feeling = mood.step(1 / FPS)
            morphs = mixed(feeling.expressions, {}, {})
            complexion.step(1 / FPS, self._head, feeling, morphs)
        own = self._person.model, self._joints[None], np.ones((1, 4)), morphs
        return Figure(*own, skin=complexion.state(), hair=self._strands)

    def tile(
        self, renderer: Renderer, figure: Figure, label: str, height: float, metres: float
    ) -> Image.Image:
        """`metres` of the head, around `height` in head space."""
        yaw = float(np.arctan2(-self._head[0, 2], -self._head[2, 2]))
        place = self._head @ [0, height, 0, 1] - [np.sin(yaw), 0, np.cos(yaw)]
        camera = Camera.aimed(place, yaw, 0, metres, 1)
        pixels = renderer.draw([([figure], camera)], Setting(studio_lighting(yaw)))
        tile = Image.fromarray(pixels[..., :3]).reduce(2)
        corner, font = (6, tile.height - 6), ImageFont.load_default(15)
        ImageDraw.Draw(tile).text(
            corner, label, font=font, anchor="ld", stroke_width=2, stroke_fill="#20242c"
        )
        return tile


def save(tiles: Sequence[Image.Image], columns: int, name: str) -> None:
    width, height = tiles[0].size
    sheet = Image.new("RGB", (columns * width, len(tiles) // columns * height))
    for at, tile in enumerate(tiles):
        sheet.paste(tile, (at % columns * width, at // columns * height))
    sheet.save(HERE / name, quality=76, optimize=True)


def main() -> None:
    sitters = Sitter(*LIGHT), Sitter(*DARK)
    shown = [*((name, name, FELT_SECONDS) for name in EMOTIONS), ("sad", "sad, at 2 s", 2.0)]
    with Renderer((400, 500), fine=True) as renderer:
        tiles = [
            one.tile(renderer, one.figure(emotion, seconds), label, -0.022, 0.235)
            for one in sitters
            for emotion, label, seconds in shown
        ]
    save(tiles, 6, "emotions.jpg")
    with Renderer((1200, 720), fine=True) as renderer:
        tiles = [
            one.tile(renderer, one.figure(emotion, seconds), f"{emotion}, at {seconds} s", y, 0.1)
            for one in sitters
            for emotion, seconds, y in (("sad", 2.2, -0.018), ("exerted", 9, 0.025))
        ]
    save(tiles, 2, "wet.jpg")


if __name__ == "__main__":
    main()
