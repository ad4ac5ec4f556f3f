"""`--live`: a controller in a window, recording as the command's flags say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from motiondb.control.blend.space import BlendSpace
    from motiondb.control.matcher import Matcher
    from motiondb.motion.motion import Motion
    from motiondb_cli.writing import Writer

RECORDING = Path("recording.bvh")


def output_for(
    live: bool, output: Path | None, offline: Mapping[str, object], own: Mapping[str, object]
) -> Path:
    """Refuse the flags that are only for a run from a file, or those that are only for a window."""
    for flag, value in (offline if live else own).items():
        if value:
            raise typer.BadParameter(f"{flag} is {'not ' * live}for --live")
    if output is None and not live:
        raise typer.BadParameter("give --output, or --live")
    return output or RECORDING


def run(
    controller: Matcher | BlendSpace,
    writer: Writer,
    character: Path | None,
    tags: str | None = None,
    actions: Sequence[str] = (),
) -> None:
    from dataclasses import replace

    from motiondb.render.live.steering import steer_into
    from motiondb_cli.writing import report

    def write(motion: Motion, path: Path) -> None:
        own = replace(writer, output=path)
        own.like = writer.like
        report(own.write(motion), as_json=False)

    steer_into(controller, writer.output, write, tags, actions, character)
