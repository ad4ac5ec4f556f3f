"""Draws the gallery's sheet of `motiondb demo --show`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import motiondb
from motiondb_cli.commands.demo import write_show
from motiondb_datasets import write_demo_clips
from motiondb_preprocessing import build

with TemporaryDirectory() as scratch:
    write_show(folder := Path(scratch))
    write_demo_clips(folder / "clips")
    motiondb.save_database(build(folder / "clips", mirror=True), folder / "db.h5")
    motiondb.film(motiondb.play(folder / "show.xml"), folder / "a.png", frames=9, size=(1600, 980))
    Image.open(folder / "a.png").save(Path(__file__).with_suffix(".jpg"), quality=85)
