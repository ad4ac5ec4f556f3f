"""The manifest: what became of each job, as JSON lines or CSV."""

from __future__ import annotations

import io
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from motiondb.errors import MotiondbError, warn
from motiondb.files import replacing
from motiondb_cli.batch.job import Job
from motiondb_cli.batch.shards import Shard
from motiondb_cli.batch.workers import Outcome

_COLUMNS = ("job", "index", "output", "status", "command", "inputs", "messages", "seconds")
_BEGINNING = re.compile(
    rb'(\xef\xbb\xbf)?(\{"job": \d+, "index": |"?job"?[,;]"?index"?[,;]"?output)'
)
_NOT_REACHED = Outcome("not reached")


def is_manifest(path: str | Path) -> bool:
    with suppress(OSError):
        if Path(path).is_file():  # opening a pipe would wait
            with io.FileIO(path) as file:
                return bool(_BEGINNING.match(file.read(64)))
    return False


def manifest_path(
    chosen: Path | None, jobs_file: Path, jobs: Sequence[Job], shard: Shard | None
) -> Path:
    """Where the manifest goes. It replaces nothing but an earlier one."""
    path = chosen or jobs_file.with_suffix(".manifest.jsonl")
    if path.is_dir():
        raise MotiondbError("this is a folder. Give --manifest a .jsonl or .csv file.", path)
    if shard and not (chosen and shard.number in map(int, re.findall(r"\d+", chosen.stem))):
        path = path.with_name(f"{path.stem}.{shard.name}{path.suffix}")
    real, remedy = os.path.realpath(path), "Give --manifest another name."
    for job in jobs:
        if real in job.reads or real in job.writes:
            role = "an input" if real in job.reads else "an output"
            raise MotiondbError(
                f"the manifest would overwrite {role} of {job.title}. {remedy}", path
            )
    if path.exists() and not is_manifest(path) and (path.stat().st_size or not path.is_file()):
        what = "the jobs file" if path.samefile(jobs_file) else "a file that is no manifest"
        raise MotiondbError(f"the manifest would overwrite {what}. {remedy}", path)
    return path


class Manifest:
    """Jobs end in any order and their figures are large, so records wait in a nameless file."""

    def __init__(self, path: Path, jobs: Sequence[Job], *, required: bool) -> None:
        self.path, self._jobs = path, jobs
        self._kept: dict[int, tuple[int, int] | Outcome] = {}
        self._spool: IO[bytes] | None = None
        self._size = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._spool = tempfile.TemporaryFile(buffering=0, dir=path.parent)  # noqa: SIM115
        except OSError as error:
            message = f"cannot be written: {error.strerror}. Give --manifest another place."
            if required:
                raise MotiondbError(message, path) from None
            warn(message, path)

    def add(self, job: Job, outcome: Outcome) -> None:
        if self._spool is None:
            return
        line = _line(job, outcome)
        with suppress(OSError):
            self._spool.seek(self._size)
            if self._spool.write(line) == len(line):
                self._kept[job.number] = self._size, len(line)
                self._size += len(line)
                return
        note = "warning: the disk was full, so its figures are missing. Use --resume."
        self._kept[job.number] = replace(
            outcome, messages=(*outcome.messages, note), printed="", figures="{}"
        )

    def write(self) -> bool:
        """False if its folder cannot be written to, as was said at the start."""
        if self._spool is None:
            return False
        with self._spool as spool, replacing(self.path) as draft:
            if self.path.suffix.lower() == ".csv":
                self._write_csv(spool, draft)
            else:
                with draft.open("wb") as file:
                    file.writelines(self._lines(spool))
        return True

    def _lines(self, spool: IO[bytes]) -> Iterator[bytes]:
        for job in self._jobs:
            kept = self._kept.get(job.number, _NOT_REACHED)
            if isinstance(kept, Outcome):
                yield _line(job, kept)
            else:
                spool.seek(kept[0])
                yield spool.read(kept[1])

    def _write_csv(self, spool: IO[bytes], draft: Path) -> None:
        # The header needs every row's columns, so the rows are set aside while they are gathered.
        swept = (f"sweep.{key}" for job in self._jobs if job.index for key in job.swept)
        names = dict.fromkeys((*_COLUMNS, *dict.fromkeys(swept)), "")
        sizes = []
        with tempfile.TemporaryFile(dir=draft.parent) as rows:
            for line in self._lines(spool):
                cells = names | _row(json.loads(line))
                if len(cells) > len(names):
                    names = dict.fromkeys(cells, "")
                text = ",".join(cells.values()).encode(errors="backslashreplace")
                sizes.append((rows.write(text), len(names)))
            rows.seek(0)
            with draft.open("wb") as file:
                file.write(",".join(map(_quoted, names)).encode(errors="backslashreplace") + b"\n")
                for size, width in sizes:
                    file.write(rows.read(size) + b"," * (len(names) - width) + b"\n")


def _line(job: Job, outcome: Outcome) -> bytes:
    record = {
        "job": job.table,
        "index": job.index,
        "output": job.output,
        "status": outcome.status,
        "command": job.command,
        "inputs": job.inputs,
        "sweep": job.swept,
        "messages": outcome.messages,
        "seconds": outcome.seconds,
    }
    return f'{json.dumps(record)[:-1]}, "figures": {outcome.figures}}}\n'.encode()


def _row(record: dict[str, Any]) -> dict[str, str]:
    figures = record["figures"]
    if "fits" in figures:
        figures["fits"] = {fit.pop("name"): fit for fit in figures["fits"]}
    cells: dict[str, str] = {}
    _flatten(record, "", cells)
    return cells


def _flatten(values: Mapping[str, Any], prefix: str, cells: dict[str, str]) -> None:
    for key, value in values.items():
        name = prefix + key
        if isinstance(value, str):
            cells[name] = _quoted(value)
        elif isinstance(value, dict):
            _flatten(value, f"{name}.", cells)
        elif not isinstance(value, list):
            cells[name] = "" if value is None else repr(value)
        elif prefix.startswith("figures."):
            cells[f"{name}.count"] = str(len(value))
        else:
            cells[name] = _quoted(" | ".join(map(str, value)))


def _quoted(text: str) -> str:
    # A spreadsheet would run text that starts like a formula.
    guard = "'" if text.lstrip().startswith(("=", "+", "-", "@")) else ""
    return '"' + guard + text.replace('"', '""') + '"'
