"""A performance's timeline, and the files that it is written to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from motiondb.files import PathLike, check_output
from motiondb.formats import export
from motiondb.render.outputs import FILM_SUFFIXES, Output
from motiondb.stage.acting import saving
from motiondb.stage.acting.performance import Performance
from motiondb.stage.acting.replaying import Replay
from motiondb.stage.acting.stage import USUAL_FPS
from motiondb.stage.script.schedule import Event
from motiondb_cli import usage
from motiondb_cli.writing import Export, Writer

SUFFIXES = tuple(dict.fromkeys((*FILM_SUFFIXES, *saving.SUFFIXES, *export.SUFFIXES)))


@dataclass(frozen=True)
class Target:
    path: Path
    export: Export
    report: Path | None
    size: tuple[int, int] | None
    frames: int | None
    at: float | None
    fine: bool

    @property
    def _suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def stage_fps(self) -> float:
        """A GLB has the stage's own frames. Anything else is resampled from them."""
        return (self.export.fps if self._suffix == ".glb" else None) or USUAL_FPS

    def check(self, inputs: Sequence[PathLike]) -> None:
        check_output(self.path, SUFFIXES, inputs)
        own = self.export
        filmed = self._suffix in FILM_SUFFIXES
        flags = {"--size": self.size, "--frames": self.frames, "--at": self.at, "--fine": self.fine}
        usage.only_for("a film", filmed, flags, "Leave it out.")
        if filmed:
            Output(self.path, self.size, own.fps, self.frames, self.at)
        if filmed or self._suffix in saving.SUFFIXES:
            what = "a motion, such as a .bvh"
            remedy = "In a scene, give the <character> a model."
            usage.only_for(what, False, {"--skeleton": own.skeleton}, remedy)
            moved = own.root_motion != "keep"
            others = {"--root-motion": moved, "--sidecar": own.sidecar, "--report": self.report}
            usage.only_for(what, False, others, "Leave it out.")
        else:
            Writer(self.path, own, [], self.report)

    def write(self, performance: Performance, inputs: Sequence[PathLike]) -> list[Path]:
        self.check(inputs)
        if self._suffix in FILM_SUFFIXES:
            from motiondb.render.filming import film

            own: dict[str, Any] = {"size": self.size, "frames": self.frames, "at": self.at}
            film(performance, self.path, fps=self.export.fps, fine=self.fine, **own)
        elif self._suffix in saving.SUFFIXES:
            saving.save_performance(performance, self.path)
        else:
            names, read = list(performance.motions), list(map(Path, inputs))
            writers = [
                Writer(path, self.export, read, self.report and _of_each(self.report, names)[at])
                for at, path in enumerate(_of_each(self.path, names))
            ]
            for writer, motion in zip(writers, performance.motions.values(), strict=True):
                writer.write(motion)
            return [writer.output for writer in writers]
        return [self.path]


def _of_each(path: Path, names: Sequence[str]) -> list[Path]:
    """Like scene_ann.bvh, or numbered if the names would not tell them apart."""
    plain = [re.sub(r"[^\w-]", "_", name) for name in names]
    if len({name.casefold() for name in plain}) < len(names):
        plain = [str(number) for number in range(1, len(names) + 1)]
    return [path.with_stem(f"{path.stem}_{name}") for name in plain] if names[1:] else [path]


def require_filmable(performance: Performance) -> None:
    """Meet the errors and warnings that its shots and its probe would give in a film."""
    from motiondb.render.probes import read_probe

    if performance.probe:
        read_probe(performance.probe[0])
    if performance.shots:
        saving.camera_of(performance, Replay(performance, appearance=False))


def fields_of(event: Event) -> dict[str, Any]:
    fields = {
        key: round(value, 4) if isinstance(value, float) else value
        for key, value in asdict(event).items()
        if value is not None and value is not False
    }
    return {"event": fields.pop("kind"), **fields}


def figures_of(performance: Performance, written: Sequence[Path]) -> dict[str, Any]:
    return {
        "output": str(written[0]) if written else None,
        "outputs": list(map(str, written)),
        "seconds": performance.seconds,
        "events": list(map(fields_of, performance.events)),
    }


def timeline(performance: Performance) -> list[str]:
    rows = [["start", "end", "line", "who", "action"], *_rows(performance.events)]
    who = max(len(row[3]) for row in rows)
    lines = [f"{a:>7} {b:>7} {line:>5}  {name:<{who}}  {text}" for a, b, line, name, text in rows]
    return [*lines, f"The script is sound, and lasts {performance.seconds:.2f} s."]


def _rows(events: Sequence[Event]) -> list[list[str]]:
    rows, waiting = list[list[str]](), dict[object, list[list[str]]]()
    for event in (event for event in events if event.action and event.kind != "word"):
        same = waiting.setdefault((event.action, event.line, event.id, event.who, event.text), [])
        if event.kind == "started":
            words = event.action, event.id and f"#{event.id}", event.text and f'"{event.text:.70}"'
            own = [f"{event.time:.2f}", "", str(event.line), event.who or ""]
            same.append(row := [*own, " ".join(filter(None, words))])
            rows.append(row)
        else:
            row = same.pop(0)
            row[1], row[4] = f"{event.time:.2f}", row[4] + " (cut short)" * event.interrupted
    return rows
