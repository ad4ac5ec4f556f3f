"""`film`: actors, props, shots and light, to a picture or a movie."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from motiondb.errors import MotiondbError, require_number, require_type, warn
from motiondb.files import PathLike, files_read
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Plan
from motiondb.render.footage import Footage
from motiondb.render.gl.device import NoOpenGL
from motiondb.render.gl.renderer import Renderer
from motiondb.render.outputs import Output
from motiondb.render.pictures import Pictures
from motiondb.render.probes import read_probe
from motiondb.render.setting import Setting, studio_lighting
from motiondb.render.surroundings import Probe, in_plate, in_studio, in_video
from motiondb.stage.acting.performance import Performance
from motiondb.stage.actors import Actor, Prop
from motiondb.stage.checks import FACINGS, require_file
from motiondb.stage.lens import Lens
from motiondb.stage.overlays import Overlays, overlays_named
from motiondb.stage.plates import Plate
from motiondb.stage.shots import Shot
from motiondb.stage.staging import Staging
from motiondb.stage.tracing import Tracing

Performer = Actor | Motion | Plan

_Item = TypeVar("_Item")


def film(
    actors: Performer | Sequence[Performer] | Performance,
    path: PathLike,
    *,
    shots: Shot | Sequence[Shot] = (),
    props: Prop | Sequence[Prop] = (),
    layout: str = "side",
    crowd: int | None = None,
    overlays: str | Sequence[str] = (),
    lens: Lens | None = None,
    background: Plate | PathLike | None = None,
    over: PathLike | None = None,
    probe: PathLike | None = None,
    probe_turn: float | None = None,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    frames: int | None = None,
    at: float | None = None,
    fine: bool = False,
) -> None:
    """Write an .mp4, a .gif, or a .png: a sheet of `frames` pictures (12), or one `at` a time.

    Several actors have the `layout` side, ghost or world, or are copied into a `crowd`. `overlays`
    are any of path, footprints, trajectories, seams, frame, clip and grid, or all. `background` is
    a photograph or video to put them into. `over` is the video whose keypoints a plan followed, to
    draw it on. `probe` is an HDR panorama that lights them, turned by `probe_turn` degrees. `fine`
    gives a movie the shadows and blur of a still, and takes longer.

    A Performance brings its own props, sound, shots, lens and light. The last three may be given
    in place of its own.

    Without OpenGL, it warns of what to install and draws the first actor as a stick figure.
    """
    played = actors if isinstance(actors, Performance) else None
    cast = (
        [] if played else [own if isinstance(own, Actor) else Actor(own) for own in _listed(actors)]
    )
    shots, props = _all_of(shots, Shot), _all_of(props, Prop)
    if played:
        if props or crowd or over or layout != "side":
            cause = "a performance has its own props and places."
            raise MotiondbError(f"{cause} Leave out props, layout, crowd and over.")
        shots, lens = shots or ([] if background else list(played.shots)), lens or played.lens
        if probe is None and played.probe:
            probe, own_turn = played.probe
            probe_turn = own_turn if probe_turn is None else probe_turn
    plate = background if isinstance(background, Plate | None) else Plate(background)
    require_type(lens := lens or Lens(), Lens, "Give one like motiondb.Lens(f_stop=2).")
    if probe_turn is not None:
        probe_turn = math.radians(require_number("probe_turn", probe_turn, *FACINGS))
    require_file("the probe", probe, optional=True)
    require_file("over", over, optional=True)
    named = overlays_named(overlays)
    if plate is not None and shots:
        raise MotiondbError(
            "a background has its own camera, so it takes no shots. Leave them out."
        )
    if plate is None and any(prop.stand_in for prop in props):
        raise MotiondbError("a stand-in is for something in a background. Give one.")
    if over is not None:
        if plate or shots or probe or crowd or len(cast) != 1:
            cause = "one motion is drawn over its video, in the camera that was found for it."
            raise MotiondbError(f"{cause} Leave out the others, shots, background and probe.")
        tracing = Tracing.of(cast[0], over)
        cast, plate = [tracing.actor], Plate(over)
    files = [file for file in (plate and plate.file, probe) if file]
    output = Output(path, size, fps, frames, at, files, composed=bool(played))
    with ExitStack() as stack:
        footage = None if plate is None else stack.enter_context(Footage(plate.file))
        with files_read() as read:
            staging = _replay(played) if played else Staging(cast, props, layout, crowd)
        output = replace(output, inputs=[*files, *read])
        motion = staging.cast[0].part.source
        size = output.picture_size(footage, alone=len(staging.cast) == 1)
        rate = output.rate(motion, footage)
        times = output.times(staging.seconds, rate, 1 / motion.fps)
        try:
            renderer = stack.enter_context(Renderer(size, fine=fine or not output.is_movie))
        except NoOpenGL as lack:
            warn(f"{lack} Meanwhile the first motion is drawn as a stick figure.")
            output.write_stick_figure(motion)
            return
        light = None if probe is None else Probe(read_probe(probe), probe_turn)
        grid = plate is None or "grid" in named
        base = Setting(studio_lighting(0), lens, staging.cast[0].part.size, grid)
        if over is not None and footage is not None:
            around = in_video(staging, tracing, footage, size, base)
        elif plate is not None and footage is not None:
            around = in_plate(staging, plate, footage, size, base, light)
        else:
            around = in_studio(staging, shots, size, base, light, played.lamps if played else None)
        pictures = Pictures(renderer, staging, around, Overlays(staging.cast, named), rate)
        output.write(pictures.at, times, size, rate, played.sound if played else None)


def _replay(performance: Performance) -> Staging:
    from motiondb.stage.acting.replaying import Replay

    return Replay(performance)


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple | Iterator) else [items]


def _all_of(items: _Item | Sequence[_Item], kind: type[_Item]) -> list[_Item]:
    for item in (listed := _listed(items)):
        require_type(item, kind, f"Make one with motiondb.{kind.__name__}.")
    return listed
