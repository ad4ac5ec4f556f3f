from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from motiondb_cli import options, usage


def render(
    sources: Annotated[
        list[str], Argument(metavar="PIECE...", help="FILE, FILE@START:STOP in frames, or a plan.")
    ],
    output: Annotated[Path, options.output("FILE", "An .mp4, .gif or .png to write.")],
    character: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A .glb, .fbx, .x3d or person, for all motions or for each."),
    ] = None,
    morph: Annotated[
        list[str] | None, Option(metavar="NAME=W", help="A character's morph target, like Sad=1.")
    ] = None,
    prop: Annotated[
        list[str] | None,
        Option(metavar="FILE,...", help="Like chair.glb,place=2:3 or box=1:0.8:1,stand-in."),
    ] = None,
    layout: Annotated[
        Literal["side", "ghost", "world"],
        Option(help="Several motions side by side, over each other, or where they are."),
    ] = "side",
    crowd: Annotated[int | None, Option(metavar="N", help="This many copies of them.")] = None,
    shot: Annotated[
        list[str] | None,
        Option(metavar="WORDS", help="Like close-up,angle=30, or orbit,start=4,ease=1 for a next."),
    ] = None,
    lens: Annotated[
        str | None, Option(metavar="NAME=N,...", help="Like f-stop=2,shutter=180,vignette=0.3.")
    ] = None,
    overlay: Annotated[
        str | None,
        Option(
            metavar="NAME,...",
            help="path, footprints, trajectories, seams, frame, clip, grid, or all.",
        ),
    ] = None,
    background: Annotated[
        Path | None, Option(metavar="FILE", help="A photograph or video to put the motion into.")
    ] = None,
    camera: Annotated[
        str | None,
        Option(
            metavar="NAME=N,...", help="The background's, like height=1.4,horizon=0.4,focal=28."
        ),
    ] = None,
    over: Annotated[
        Path | None, Option(metavar="VIDEO", help="Draw it on the video of its --keypoints.")
    ] = None,
    probe: Annotated[
        Path | None, Option(metavar="FILE.hdr", help="A panorama to take the light from.")
    ] = None,
    probe_turn: Annotated[
        float | None, Option(metavar=usage.SIGNED, help="From the camera's heading to its middle.")
    ] = None,
    size: options.Size = None,
    fps: Annotated[
        float | None,
        Option(metavar="RATE", help="A movie's frame rate. [default: 30; 25 for a .gif]"),
    ] = None,
    frames: options.SheetFrames = None,
    at: options.StillTime = None,
    fine: options.Fine = False,
    stick_figure: Annotated[
        bool, Option("--stick-figure", help="Draw the first motion plainly, without OpenGL.")
    ] = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Film motion, as an .mp4, a .gif, a contact sheet or a still.

    Examples:
      motiondb render walk.bvh --overlay path,footprints -o walk.gif
      motiondb render walk.bvh --character hero.glb --shot orbit -o walk.mp4
    """
    usage.only_for("--background", background, {"--camera": camera}, "Frame a shot with --shot.")
    usage.only_for("--probe", probe, {"--probe-turn": probe_turn})
    usage.not_with("--stick-figure", stick_figure, {"--over": over, "--background": background})
    from motiondb.render.filming import film
    from motiondb.render.outputs import Output
    from motiondb.stage.lens import Lens
    from motiondb.stage.overlays import overlays_named
    from motiondb.stage.plates import Plate
    from motiondb_cli import casting
    from motiondb_cli.reading import Reader
    from motiondb_cli.settings import setting_of, size_of

    pixels, reader = None if size is None else size_of(size), Reader(units, up, rig, source_fps)
    inputs = [file for file in (background, over, probe) if file]
    target = Output(output, pixels, fps, frames, at, inputs)
    overlays = overlays_named(overlay or "")
    if stick_figure:
        target.write_stick_figure(reader.motion(sources[0]))
    else:
        explained = bool(overlays & {"path", "seams", "clip"})
        film(
            shots=list(map(casting.shot_of, shot or ())),
            props=list(map(casting.prop_of, prop or ())),
            lens=setting_of("--lens", lens or "", Lens),
            background=background and setting_of("--camera", camera or "", Plate, file=background),
            actors=casting.actors_of(
                sources,
                reader,
                character or (),
                morph or [],
                explained=explained,
                planned=bool(over),
            ),
            path=output,
            layout=layout,
            crowd=crowd,
            overlays=sorted(overlays),
            over=over,
            probe=probe,
            probe_turn=probe_turn,
            size=pixels,
            fps=fps,
            frames=frames,
            at=at,
            fine=fine,
        )
    print(f"Wrote {output}")
