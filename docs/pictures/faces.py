"""Draws the sheets of visemes and expressions."""

from __future__ import annotations

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import motiondb
from motiondb import Looks
from motiondb.stage.face.mixing import mixed
from motiondb.stage.face.names import EXPRESSIONS, VISEMES
from motiondb_datasets import write_demo_clips

HERE = Path(__file__).resolve().parent
WORDS = "put fat think tip call chair sir not red car bed tip toe book"
PEOPLE = (
    Looks(build=0.1, skin="#f0c8b0", eyes="#4f7d9c"),
    Looks(),
    Looks(build=0.9, skin="#7a4e36", eyes="#5a3a22", brows="#1a1412"),
    Looks(build=0.2, skin="#b9805c", eyes="#5a3a22", brows="#231a15"),
)


def sheet(
    idle: Path,
    name: str,
    faces: dict[str, tuple[Looks, dict[str, float]]],
    shot: motiondb.Shot,
    size: tuple[int, int],
    columns: int,
) -> None:
    (width, height), motion, still = size, motiondb.load(idle), idle.with_suffix(".png")
    page = Image.new("RGB", (columns * width, len(faces) // columns * height))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(16)
    for at, (label, (looks, morphs)) in enumerate(faces.items()):
        actor = motiondb.Actor(motion, character=looks, morphs=morphs)
        motiondb.film(actor, still, at=0, shots=shot, size=(2 * width, 2 * height))
        left, top = at % columns * width, at // columns * height
        page.paste(Image.open(still).reduce(2), (left, top))
        pen.text(
            (left + 8, top + height - 26), label, font=font, stroke_width=2, stroke_fill="#222"
        )
    page.save(HERE / name, quality=86)


def main() -> None:
    visemes: dict[str, tuple[Looks, dict[str, float]]] = {"silence": (Looks(), {})}
    for name, word in zip(VISEMES, WORDS.split(), strict=True):
        visemes[f"{name}: {word}"] = Looks(), {f"viseme_{name}": 1.0}
    expressions = {
        name: (PEOPLE[at % len(PEOPLE)], mixed({name: 1.0} if at else {}, {}, {}))
        for at, name in enumerate(("at rest", *EXPRESSIONS))
    }
    with tempfile.TemporaryDirectory() as folder:
        write_demo_clips(folder)
        idle = Path(folder, "idle.bvh")
        mouth = motiondb.Shot(size=16, angle=6, pitch=0, screen=(0.5, 0.0), focal_mm=100)
        sheet(idle, "visemes.jpg", visemes, mouth, (220, 220), 5)
        face = motiondb.Shot(size=6.4, angle=6, pitch=0, screen=(0.48, 0.48), focal_mm=100)
        sheet(idle, "expressions.jpg", expressions, face, (280, 340), 4)


if __name__ == "__main__":
    main()
