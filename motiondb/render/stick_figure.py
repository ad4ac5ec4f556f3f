"""`draw`: a motion as an animated GIF or a strip of poses, with no need of OpenGL."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.files import PathLike, check_output, replacing
from motiondb.kernels import Bytes, Floats
from motiondb.motion import ground, signals
from motiondb.motion.contacts import find_floor, foot_joints
from motiondb.motion.mannequin import Mannequin
from motiondb.motion.motion import Motion, require_finite
from motiondb.progress import tell
from motiondb.render import palette
from motiondb.render.movies import write_movie
from motiondb.render.sizes import USUAL_TILES, Size, require_tiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from motiondb.render.flat_view import Camera

RENDER_SUFFIXES = (".gif", ".png")

MAX_GIF_SECONDS = 60  # a longer one is too large to be of use
GIF_PIXELS = (560, 420)
GIF_HUNDREDTHS = 4  # of a second for each frame, which is the unit that GIF counts in
FOLLOW_SECONDS = 0.5  # more makes the camera calmer, and lets the body stray farther
VIEW_ANGLE = np.radians(-55)  # from the body's usual heading: it walks to the right and nearer
_POSES_IN_ROW = 12
_DPI = 100


def draw(motion: Motion, path: PathLike, *, frames: int = USUAL_TILES) -> None:
    """Write a stick figure as a .gif that plays in real time, or a .png of `frames` poses.

    The left limbs are blue and the right ones orange. A GIF stops after 60 s, with a warning.
    """
    if not isinstance(motion, Motion):
        raise MotiondbError(
            f"cannot render a {type(motion).__name__}. Give a Motion, from load or stitch."
        )
    require_tiles(frames)
    suffix = check_output(path, RENDER_SUFFIXES)
    require_finite(motion)
    if suffix == ".gif" and round(motion.seconds) > MAX_GIF_SECONDS:
        cause = f"only the first {MAX_GIF_SECONDS} of {motion.seconds:.0f} s are in the GIF."
        warn(f"{cause} Render the rest as a shorter range, or all of it as a .png.", path)
        motion = motion[: max(1, round(MAX_GIF_SECONDS * motion.fps))]
    if suffix == ".gif":
        _write_gif(motion, path)
    else:
        with replacing(path) as draft:
            pose_strip(motion, frames).savefig(draft, format="png", dpi=1.5 * _DPI)


def pose_strip(motion: Motion, count: int) -> Figure:
    """Evenly spaced poses from the first frame to the last, each with its time."""
    from matplotlib.figure import Figure

    from motiondb.render.flat_view import FlatView

    frames = np.unique(np.linspace(0, len(motion) - 1, count).round().astype(int))
    body = Mannequin.of(motion.at(frames))
    middles = (body.ends.min(axis=(1, 2)) + body.ends.max(axis=(1, 2)))[:, ::2] / 2
    cameras = _cameras(motion, body, middles)
    half, low, high = _extent(body, cameras)
    half, low = max(half, 0.58 * body.size), min(low, -0.22 * body.size)
    rows = -(-len(frames) // _POSES_IN_ROW)
    columns = -(-len(frames) // rows)
    inches, caption = 2.6 / max(high - low, 2 * half), 0.35
    width, height = 2 * half * inches, (high - low) * inches + caption
    figure = Figure((columns * width, rows * height), _DPI, facecolor=palette.PAPER)
    for index, (frame, camera) in enumerate(zip(frames, cameras, strict=True)):
        row, column = divmod(index, columns)
        axes = figure.add_axes((column / columns, 1 - (row + 1) / rows, 1 / columns, 1 / rows))
        axes.set(xlim=(-half, half), ylim=(low - caption / inches, high))
        view = FlatView(axes, body, 1.1 * half)
        view.shadow.set_clip_on(False)
        view.show(index, camera)
        time = f"{frame / motion.fps:.2f} s"
        axes.text(0, low - 0.4 * caption / inches, time, color=palette.MUTED, size=10, ha="center")
    return figure


def _write_gif(motion: Motion, path: PathLike) -> None:
    hundredths = int(np.clip(round(100 / motion.fps), GIF_HUNDREDTHS, 100))
    times = np.arange(max(1, round(motion.seconds * 100 / hundredths))) * hundredths / 100

    def told() -> Iterator[Bytes]:
        for done, picture in enumerate(pictures(motion, times, GIF_PIXELS), 1):
            yield picture
            tell("Drawing", done, len(times))

    write_movie(told(), path, 100 / hundredths, GIF_PIXELS)


def pictures(motion: Motion, times: Floats, size: Size) -> Iterator[Bytes]:
    """Frames (height, width, 4) at even `times`, following the body. They share one array."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from motiondb.render.flat_view import FlatView

    step_seconds = float(times[1] - times[0]) if len(times) > 1 else 1.0
    body = _at_times(motion, times)
    middles = body.ends.mean(axis=(1, 2))[:, ::2]
    cameras = _cameras(motion, body, signals.smooth(middles, FOLLOW_SECONDS / step_seconds))
    figure = Figure(
        ((size[0] + 0.01) / _DPI, (size[1] + 0.01) / _DPI), _DPI, facecolor=palette.PAPER
    )
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1))
    view = FlatView(axes, body, 1.5 * _frame(axes, body, cameras, size[0] / size[1]))
    clock = figure.text(0.025, 0.945, "", color=palette.MUTED, size=10)
    for frame, (time, camera) in enumerate(zip(times, cameras, strict=True)):
        view.show(frame, camera)
        clock.set_text(f"{time:.1f} s")
        canvas.draw()
        yield np.asarray(canvas.buffer_rgba())


def _at_times(motion: Motion, times: Floats) -> Mannequin:
    """Between frames, as the nearest ones would judder where the two rates do not divide."""
    frames = np.minimum(times * motion.fps, len(motion) - 1)
    both = np.concatenate([np.floor(frames), np.ceil(frames)]).astype(int)
    body = Mannequin.of(motion.at(both))
    before, after = np.split(body.ends, 2)
    return replace(body, ends=before + (frames % 1)[:, None, None, None] * (after - before))


def _cameras(motion: Motion, body: Mannequin, places: Floats) -> list[Camera]:
    """One over each of `places` (count, 2), at one height and angle so that turns read as turns."""
    from motiondb.render.flat_view import DISTANCE, Camera

    lowest = body.ends[..., 1].min(axis=(1, 2))
    if foot_joints(motion.skeleton):
        floor = min(find_floor(motion), float(np.median(lowest)))
    else:
        floor = float(lowest.min()) - 0.03 * body.size
    yaw = float(np.angle(np.exp(1j * ground.find_track(motion)[:, 2]).sum())) + VIEW_ANGLE
    foci = np.insert(places, 1, floor, axis=1)
    reach = float(np.abs(body.ends - foci[:, None, None]).max())
    return [Camera(focus, yaw, max(DISTANCE * body.size, 3 * reach)) for focus in foci]


def _extent(body: Mannequin, cameras: list[Camera]) -> tuple[float, float, float]:
    """Half the width, the bottom and the top of a picture that holds every pose."""
    flat = np.array(
        [camera.project(ends)[0] for camera, ends in zip(cameras, body.ends, strict=True)]
    )
    across, up, margin = flat[..., 0], flat[..., 1], 0.2 * body.size
    return np.abs(across).max() + margin / 2, min(up.min(), 0) - margin, up.max() + margin


def _frame(axes: Axes, body: Mannequin, cameras: list[Camera], shape: float) -> float:
    """Fit a picture of this `shape` around the motion. Gives half its width in metres."""
    half, low, high = _extent(body, cameras)
    low -= 0.25 * body.size
    half = max(half, (high - low) / 2 * shape)
    middle = (low + high) / 2
    axes.set(xlim=(-half, half), ylim=(middle - half / shape, middle + half / shape))
    return half
