"""Draws the pictures of hair.md: each style at rest, and hair in a spin and in the wind."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from motiondb.formats.model import composed
from motiondb.kernels import Bytes, Floats
from motiondb.motion import rotations as rot
from motiondb.render.gl.renderer import Renderer
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.camera import Camera
from motiondb.stage.figures import Figure
from motiondb.stage.hair.physics import Hairdo
from motiondb.stage.hair.styles import STYLES, Hair
from motiondb.stage.parts import Part, part_of
from motiondb.stage.person.looks import Looks
from motiondb_datasets import gait

HERE = Path(__file__).resolve().parent
DARK, BLOND, RED = "#4a3223", "#c9a063", "#8a3f1f"
FPS, DISTANCE = 60, 1.5


class Sitter:
    def __init__(self, part: Part, hair: Hair) -> None:
        self._part, self._hairdo = part, Hairdo(hair)
        self.step(0.0)

    def step(self, turn: float, wind: Floats | tuple[float, ...] = (0, 0, 0)) -> None:
        """One frame on, turned on the spot by `turn` radians."""
        part, skeleton = self._part, self._part.motion.skeleton
        assert part.person is not None
        turned = np.c_[rot.to_matrix(rot.about(np.array([0.0, 1, 0]), turn)), np.zeros(3)]
        self._joints = composed(turned, part.joints_at(np.zeros(1)))
        self._head = composed(self._joints[0, part.person.head], part.person.head_matrix)
        shoulders = [skeleton.joint("left_shoulder"), skeleton.joint("right_shoulder")]
        self._hairdo.step(1 / FPS, self._head, self._joints[0, shoulders, :, 3], wind)

    def shot(self, renderer: Renderer, degrees: float, metres: float) -> Bytes:
        """From `degrees` to the left of straight ahead, and `metres` high."""
        yaw, fov = np.pi + np.radians(degrees), 2 * np.arctan(metres / 2 / DISTANCE)
        camera = Camera.aimed((0, 0, 0), yaw, 0.12, fov, DISTANCE)
        middle = self._head @ [0, 0.15 - 0.45 * metres, -0.08, 1]
        camera = replace(camera, place=middle + DISTANCE * camera.axes[2])
        figure = Figure(
            self._part.model, self._joints, np.ones((1, 4)), hair=self._hairdo.strands()
        )
        return renderer.draw([([figure], camera)], Setting(studio_lighting(yaw)))[..., :3].copy()


def styles(part: Part, renderer: Renderer) -> list[list[Bytes]]:
    views = (DARK, -15, 0.42), (BLOND, 65, 0.45), (RED, -150, 0.58)
    return [
        [Sitter(part, Hair(style=own, colour=colour)).shot(renderer, *view) for own in STYLES]
        for colour, *view in views
    ]


def moving(part: Part, renderer: Renderer) -> list[list[Bytes]]:
    rows = []
    for style, colour in (("long", BLOND), ("bob", DARK), ("ponytail", RED)):
        sitter, row = Sitter(part, Hair(style=style, colour=colour)), []
        for frame in range(1, 151):  # a whole turn in a second, and then the wind rises
            turn = np.pi * (1 - np.cos(np.pi * min(frame / FPS, 1)))
            sitter.step(turn, np.array([3.0, 0, -3]) * (frame > 90))
            if frame in (20, 36, 50, 66, 150):
                row.append(sitter.shot(renderer, 0, 0.75))
        rows.append(row)
    return rows


def main() -> None:
    part = part_of(gait(speed=0.6, seconds=2).motion, Looks())
    with Renderer((540, 600), fine=True) as renderer:
        for name, draw in (("hair", styles), ("hair_motion", moving)):
            sheet = Image.fromarray(np.vstack([np.hstack(row) for row in draw(part, renderer)]))
            sheet.reduce(2).save(HERE / f"{name}.jpg", quality=82, optimize=True)


if __name__ == "__main__":
    main()
