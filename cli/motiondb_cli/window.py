"""`--live`: a controller in a window, recording as the command's flags say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from motiondb_cli import usage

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
    usage.not_with("--live", live, offline)
    usage.only_for("--live", live, own)
    if output is None and not live:
        raise usage.UsageError("there is no output. Give -o or --live.")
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
    from motiondb_cli.writing import summarise

    def write(motion: Motion, path: Path) -> None:
        summarise(replace(writer, output=path).write(motion), as_json=False)

    steer_into(controller, writer.output, write, tags, actions, character)
