"""Draws the pictures of the manual's recipes, by running them on the generated clips."""

from __future__ import annotations

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon
from PIL import Image

import motiondb
from motiondb.decode.follow_curves import measure_curves
from motiondb.motion import ground, signals
from motiondb.motion.laps import repeated
from motiondb_cli import main
from motiondb_datasets import write_demo_clips

HERE = Path(__file__).resolve().parent


def run_recipes(name: str) -> None:
    """A page's commands, but for those that need a reader's own character or photographs."""
    page = (HERE.parent / name).read_text(encoding="utf-8")
    for kind, block in re.findall(r"^```(sh|toml)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if kind == "toml":
            Path(block.split()[1]).write_text(block)
        for line in block.splitlines() if kind == "sh" else ():
            if line.startswith("printf"):
                subprocess.run(line, shell=True, check=True)
            elif not re.search(r"\b(hero|yard)\.", line) and main(shlex.split(line, True)[1:]):
                raise SystemExit(line)


def strip(axes: Axes, motion: motiondb.Motion, frames: int = 9) -> None:
    motiondb.draw(motion, "strip.png", frames=frames)
    axes.imshow(Image.open("strip.png"))
    axes.axis("off")


def from_above(axes: Axes, motion: motiondb.Motion, plan: motiondb.Plan | None) -> None:
    track, every = ground.find_track(motion), round(motion.fps / 2)
    axes.plot(*track[:, :2].T, color="0.3", linewidth=1)
    ahead = np.sin(track[::every, 2]), np.cos(track[::every, 2])
    axes.quiver(*track[::every, :2].T, *ahead, color="0.5", width=0.006, scale=14)
    for start, stop in signals.runs(plan.whole_clips()) if plan else ():
        axes.plot(*track[start:stop, :2].T, color="tab:green", linewidth=4, label="given")
    for mark in plan.marks if plan else ():
        if mark.place and not mark.slack:
            axes.plot(*mark.place, "o", color="tab:red", markerfacecolor="none", markersize=10)
    for one in plan.obstacles if plan else ():
        round_one = len(one.points) == 1
        shape = Circle(one.points[0], one.radius) if round_one else Polygon(one.points)
        axes.add_patch(shape).set_color("0.75")
    axes.set(aspect=1, adjustable="datalim", xlabel="x, m", ylabel="z, m")


def timelines(axes: Axes, names: list[str]) -> None:
    colours: dict[str, tuple[float, ...]] = {}
    for row, name in enumerate(names):
        labels = motiondb.stitch(f"{name}.plan.json").labels
        assert labels is not None
        for number, clip in enumerate(labels.clips):
            colour = colours.setdefault(clip, plt.cm.tab20(2 * len(colours) % 19))
            for start, stop in signals.runs(labels.source_clip == number):
                axes.barh(
                    row, (stop - start) / 60, left=start / 60, color=colour, edgecolor="white"
                )
                if stop - start > 65:
                    axes.text(
                        (start + stop) / 120, row, clip[:-4], ha="center", va="center", size=8
                    )
    axes.set(yticks=range(len(names)), yticklabels=names, xlabel="seconds")
    axes.invert_yaxis()


def save(name: str) -> None:
    plt.savefig("page.png", dpi=80)
    plt.close()
    Image.open("page.png").convert("RGB").quantize(64).save(HERE / f"{name}.png", optimize=True)


def pair(ratio: float = 2.6) -> list[Axes]:
    return plt.subplots(1, 2, figsize=(10, 3.2), width_ratios=[ratio, 1], layout="constrained")[1]


def draw_directing() -> None:
    for name in ("shot", "way", "gap", "timed", "via"):
        plan = motiondb.load_plan(f"{name}.plan.json") if name != "via" else None
        motion, (left, right) = motiondb.load(f"{name}.bvh"), pair()
        strip(left, motion)
        from_above(right, motion, plan)
        save(name)
    for axes, name in zip(pair(1), ("blocking", "polished"), strict=True):
        strip(axes, motiondb.resample(motiondb.load(f"{name}.bvh"), 60), 7)
        axes.set_title(name)
    save("like")
    motion, (left, right) = motiondb.load("slow.bvh"), pair(2)
    strip(left, motion, 7)
    right.plot(*np.loadtxt("slow.csv", delimiter=",", skiprows=1).T[:2], "k--", label="asked")
    right.plot(
        np.arange(len(motion)) / 60, measure_curves(motion, ["left_knee.angle"]), label="result"
    )
    right.set(xlabel="seconds", ylabel="left knee, degrees")
    right.legend()
    save("slow")
    timelines(
        plt.subplots(figsize=(10, 2.2), layout="constrained")[1],
        ["take_3", "take_2", "take_1", "second"],
    )
    save("takes")
    lap, (left, right) = motiondb.stitch("mocap/walk.bvh", loop=True), pair(2)
    strip(left, laps := repeated(lap, 0, 2))
    right.plot(np.arange(len(laps)) / 60, measure_curves(laps, ["left_knee.angle"]))
    for wrap in (1, 2):
        right.axvline(wrap * (len(lap) - 1) / 60, color="0.6", linewidth=1)
    right.set(xlabel="seconds", ylabel="left knee, degrees")
    save("loop")


def draw_blending() -> None:
    motion, (left, right) = motiondb.load("pace.bvh"), pair(2.2)
    strip(left, motion)
    paces = signals.smooth(measure_curves(motion, ["speed", "turn_rate"]), 12) / [1, 20]
    right.plot(np.arange(len(motion)) / 60, paces, label=["speed, m/s", "turn rate, 20°/s"])
    right.set(xlabel="seconds")
    right.legend()
    save("pace")
    motion, (left, right) = motiondb.load("along.bvh"), pair()
    strip(left, motion)
    right.plot(*np.loadtxt("route.csv", delimiter=",", skiprows=1).T, "--", color="tab:red")
    from_above(right, motion, None)
    save("along")
    page = Image.open("space.png").convert("RGB")
    page.reduce(2).save(HERE / "space.png", optimize=True)


def draw_layers() -> None:
    for name, start, stop in (
        ("gestures", 0.5, 5.5),
        ("reach", 1.3, 3.9),
        ("hit", 1.9, 2.8),
        ("curve", 0.5, 3.5),
    ):
        motion = motiondb.load(f"{name}.bvh")[round(60 * start) : round(60 * stop)]
        strip(plt.subplots(figsize=(10, 2.4), layout="constrained")[1], motion, 6)
        save(name)
    motion, (left, right) = motiondb.load("aim.bvh"), pair()
    strip(left, motion[54:109], 5)
    before, hand = motiondb.load("mocap/jumping_jacks.bvh"), motion.skeleton.joint("left_wrist")
    for own, label in ((before, "captured"), (motion, "aimed")):
        right.plot(*own.world_positions[54:109, hand, 2:0:-1].T, label=label)
    right.plot(*motion.world_positions[78, hand, 2:0:-1], "o", color="tab:red", label="target")
    right.set(aspect=1, adjustable="datalim", xlabel="z, m", ylabel="y, m")
    right.legend()
    save("aim")


def draw_rendering() -> None:
    for name in ("overlays", "crowd", "lens"):
        page = Image.open(f"{name}.png").convert("RGB").reduce(2)
        page.save(HERE / f"{name}.png", optimize=True)
    opening = "demo/walk.bvh@120:420 --overlay path,footprints --size 576x324 --fps 20 --fine"
    for line in ("demo -o demo", f"render {opening} -o walk.gif"):
        if main(line.split()):
            raise SystemExit(line)
    shutil.copy("walk.gif", HERE.parent)


def draw_tutorial() -> None:
    Image.open("walk.png").convert("RGB").save(HERE / "tutorial.jpg", quality=85)


PAGES = {
    "tutorial": draw_tutorial,
    "directing": draw_directing,
    "blending": draw_blending,
    "layers": draw_layers,
    "rendering": draw_rendering,
}

if __name__ == "__main__":
    for page in sys.argv[1:] or PAGES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            write_demo_clips("mocap")
            run_recipes(f"{page}.md")
            PAGES[page]()
