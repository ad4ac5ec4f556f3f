from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from motiondb_cli import options, usage


def convert(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A motion file, FILE#CLIP, FILE@START:STOP, a folder or a database.",
        ),
    ],
    output: Annotated[
        str,
        options.output(
            "FILE|DIR", "A .bvh, .glb, .npz, .fbx or .x3d, or a folder for all the clips."
        ),
    ],
    mirror: Annotated[bool, Option("--mirror", help="Exchange left and right.")] = False,
    kind: Annotated[
        Literal["bvh", "glb", "npz", "fbx", "x3d"] | None,
        Option("--format", help="The format of the files in a folder. [default: bvh]"),
    ] = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    report: options.Report = None,
    as_json: options.Json = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write a file, folder or database in another format or rig.

    Every frame is kept, and is unchanged unless you ask.

    Examples:
      motiondb convert walk.bvh --skeleton hero.glb --root-motion bake -o walk.glb
      motiondb convert db.h5 --format npz -o clips/
    """
    from motiondb.files import SCENE_SUFFIXES, clip_file, piece_file
    from motiondb_cli import converting, reading, writing
    from motiondb_cli.folders import names_folder

    reader, target = reading.Reader(units, up, rig, source_fps), Path(output)
    file, named = clip_file(piece_file(source)[0])[0], target.suffix.lower()
    to_folder = names_folder(output, kind)
    suffix = f".{kind or 'bvh'}" if to_folder else named
    usage.not_with(f"a {named} output", suffix != f".{kind}", {"--format": kind}, "Name a folder.")
    usage.only_for("one file", not to_folder, {"--report": report}, "For a database, use info.")
    files = converting.files_in(Path(source), target) if Path(source).is_dir() else {}
    inputs = [*files.values()] or [file]
    db = reading.database(file) if reading.is_database(file) else None
    own_body = suffix in SCENE_SUFFIXES and file.suffix.lower() in SCENE_SUFFIXES and not skeleton
    body, read_as = (file, reader.given) if own_body else (skeleton, None)
    export = writing.Export(body, rig, fps, root_motion, sidecar, read_as)
    writer = None if to_folder else writing.Writer(target, export, inputs, report)
    # A plain copy is the same whatever the units and axes, so doubts about them are moot.
    plain = suffix == ".bvh" and not (mirror or skeleton or sidecar or root_motion != "keep")
    several = to_folder or suffix in SCENE_SUFFIXES
    if db:
        clips = converting.clips_of(db, source)
    elif files:
        clips = converting.clips_below(reader, files, quiet=plain)
    else:
        clips = converting.clips_in(reader, source, several=several, quiet=plain)
    clips = converting.mirrored(clips, rename=db is not None) if mirror else clips
    clips = converting.kept_closed(clips, export)
    if writer is None:
        figures = converting.write_folder(clips, target, suffix, export, inputs, db)
    else:
        if db is not None:
            writer.made_from(db)
        motions = {name: motion() for name, motion in clips.items()}
        if files and several and not skeleton:
            converting.require_one_skeleton(motions, Path(source))
        figures = writer.write(motions if len(motions) > 1 else next(iter(motions.values())))
    writing.summarise(figures, as_json)
