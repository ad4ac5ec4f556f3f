from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import typer

from motiondb_cli import options


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A motion file, FILE#CLIP, or a database.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A file, or a folder for all the clips."
        ),
    ],
    mirror: Annotated[bool, typer.Option("--mirror", help="Exchange left and right.")] = False,
    kind: Annotated[
        Literal["bvh", "glb", "npz", "fbx"] | None,
        typer.Option("--format", help="Of the files in a folder. [default: bvh]"),
    ] = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    as_json: options.Json = False,
    units: options.Units = None,
    up: options.Up = None,
    rig: options.RigFile = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Write every frame of a file or database again, as .bvh, .glb, .npz or .fbx.

    Example: motiondb convert walk.bvh --skeleton hero.glb --root-motion bake -o walk.glb
    """
    from functools import partial

    import motiondb
    from motiondb.files import SCENE_SUFFIXES, clip_file, clip_stem
    from motiondb.formats.export import Export
    from motiondb_cli import converting, reading, writing

    reader, file = reading.Reader(units, up, rig, source_fps), clip_file(source)[0]
    to_folder = kind is not None or output.is_dir() or not output.suffix
    suffix = f".{kind or 'bvh'}" if to_folder else output.suffix.lower()
    db = reading.database(source) if reading.is_database(source) else None
    own_body = suffix in SCENE_SUFFIXES and file.suffix.lower() in SCENE_SUFFIXES and not skeleton
    export = Export(
        file if own_body else skeleton,
        rig,
        fps,
        root_motion,
        sidecar,
        reader.given if own_body else None,
    )
    writer = None if to_folder else writing.Writer(output, export, [source])

    def loaded(path: Path) -> motiondb.Motion:
        # A plain copy is the same whatever the units and axes, so doubts about them are moot.
        plain = suffix == ".bvh" and not (mirror or skeleton or sidecar or root_motion != "keep")
        return reader.detected(path)[0] if plain else reader.load(path)

    if db is not None:
        clips = converting.clips_of(db)
    else:
        names = reader.clips(source) if to_folder or suffix in SCENE_SUFFIXES else {}
        own = names if len(names) > 1 else {clip_stem(source.name): source}
        clips = {name: partial(loaded, path) for name, path in own.items()}
    if mirror:
        clips = {
            name: partial(lambda own: motiondb.mirror(own()), own) for name, own in clips.items()
        }
    if writer is None:
        figures = converting.write_folder(clips, output, suffix, export, file, db)
    else:
        if db is not None:
            writer.made_from(db)
        motions = {name: motion() for name, motion in clips.items()}
        figures = writer.write(motions if len(motions) > 1 else next(iter(motions.values())))
    writing.report(figures, as_json)
