"""The jobs file: each table becomes a command line, and learns which jobs it must wait for."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import piece_file, plan_beside, read_text, read_toml

NOT_JOBS = ("batch", "demo")
_FILE_FLAGS = ("path", "curves", "skeleton", "rig", "labels")
_HEADING = re.compile(r"\s*\[\[\s*job\s*\]\]", re.IGNORECASE)


@dataclass
class Job:
    number: int  # from 1, in the file's order
    title: str
    arguments: list[str] = field(default_factory=list)
    reads: list[Path] = field(default_factory=list)
    writes: list[Path] = field(default_factory=list)
    after: set[int] = field(default_factory=set)
    fault: str | None = None  # why it cannot be run


def read_jobs(path: Path, commands: Mapping[str, Any]) -> list[Job]:
    """A mistake in one table fails that job alone."""
    content = _normal(read_toml(path))
    for key in content.keys() - {"job", "defaults"}:
        raise MotiondbError(f"no table '{key}'. {suggestion(key, ['job', 'defaults'])}", path)
    tables, defaults = content.get("job"), content.get("defaults", {})
    if (
        not tables
        or not isinstance(tables, list)
        or not all(isinstance(t, dict) for t in [*tables, defaults])
    ):
        raise MotiondbError("there are no jobs. Begin each with a [[job]] line.", path)
    flags = {name: _flags(command) for name, command in commands.items() if name not in NOT_JOBS}
    defaults, known = _normal(defaults), {"command", "inputs"}.union(*flags.values())
    for key in defaults.keys() - known:
        raise MotiondbError(f"no key '{key}' in [defaults]. {suggestion(key, sorted(known))}", path)

    lines = [n for n, text in enumerate(read_text(path).split("\n"), 1) if _HEADING.match(text)]
    jobs, folder = [], path.resolve().parent
    for number, table in enumerate(map(_normal, tables), 1):
        job = Job(number, f"job {number}" + (f" ({table['output']})" if "output" in table else ""))
        try:
            _fill(job, table, defaults, flags, folder)
        except MotiondbError as error:
            line = lines[number - 1] if len(lines) == len(tables) else None
            job.fault = str(MotiondbError(str(error), path, line))
        jobs.append(job)
    _link(jobs)
    return jobs


def database_of(path: Path) -> list[Path]:
    """The database that a file names, if it is a plan. Its faults are left to its job."""
    try:
        name = json.loads(read_text(path))["database"] if path.suffix.lower() == ".json" else None
        return [_real(path.parent / name)] if name else []
    except (MotiondbError, ValueError, TypeError, KeyError, RecursionError):
        return []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it bears a loop of links


def _normal(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip("- ").lower().replace("_", "-"): value for key, value in table.items()}


def _flags(command: Any) -> dict[str, Any]:
    """Each long option by its name."""
    return {
        name[2:]: parameter
        for parameter in command.params
        for name in parameter.opts
        if name.startswith("--")
    }


def _fill(
    job: Job,
    table: dict[str, Any],
    defaults: dict[str, Any],
    flags: Mapping[str, Mapping[str, Any]],
    folder: Path,
) -> None:
    command = str(table.get("command", defaults.get("command", ""))).strip().lower()
    own = flags.get(command, {})
    table = {key: value for key, value in defaults.items() if key in (*own, "inputs")} | table
    table.pop("command", None)
    if "output" in table:
        output = table["output"] = _file_name("output", table["output"])
        job.writes = [_real(folder / output)]
        if command == "query" and (folder / output).name:
            job.writes.append(_real(plan_beside(folder / output)))
    if command not in flags:
        cause = f"no command '{command}'." if command else "the job has no command."
        raise MotiondbError(f"{cause} {suggestion(command, flags)}")
    inputs = table.pop("inputs", [])
    inputs = [inputs] if isinstance(inputs, str) else inputs
    if not inputs or not isinstance(inputs, list):
        raise MotiondbError('inputs must list file names. Write it like inputs = ["walk.bvh"].')
    inputs = [_file_name("inputs", name) for name in inputs]
    table |= {key: _file_name(key, table[key]) for key in _FILE_FLAGS if key in table}

    job.arguments = [command]
    for key, value in sorted(table.items()):
        if key not in own and f"no-{key}" in own and isinstance(value, bool):
            key, value = f"no-{key}", not value
        if key not in own:
            raise MotiondbError(f"{command} has no '{key}'. {suggestion(key, ['inputs', *own])}")
        job.arguments += _arguments(key, value, own[key])
    job.arguments += ["--", *inputs]
    names = [*inputs, *(table[key] for key in _FILE_FLAGS if key in table)]
    job.reads = [_real(piece_file(str(folder / name))[0]) for name in names]
    for path in set(job.writes) & set(job.reads):
        job.writes = []  # the file stays as it is, so other jobs may read it
        raise MotiondbError(f"it would overwrite its input '{path.name}'. Choose another output.")


def _arguments(key: str, value: object, option: Any) -> list[str]:
    if option.is_flag != isinstance(value, bool) or isinstance(value, dict):
        wanted = "true or false" if option.is_flag else "a number or a text"
        raise MotiondbError(f"'{key}' is {value!r}. Give {wanted}.")
    if option.is_flag:
        return [f"--{key}"] if value else []
    texts = [str(item).strip() for item in (value if isinstance(value, list) else [value])]
    if key == "method":
        texts = [text.lower() for text in texts]
    return [f"--{key}={text}" for text in (texts if option.multiple else [",".join(texts)])]


def _file_name(key: str, value: object) -> str:
    """As a shell would pass it, also if the jobs file was written on Windows."""
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise MotiondbError(f"'{key}' holds {value!r}. Give a file's name, in quotes.")
    if os.name != "nt" and re.match(r"\s*([a-zA-Z]:[\\/]|\\\\)", value):
        raise MotiondbError(f"'{value}' is on a Windows drive. Give its path from the jobs file.")
    name = value.strip().replace("\\", "/")
    return str(Path.home() / name[2:]) if name.startswith("~/") else name


def _link(jobs: list[Job]) -> None:
    """A job waits for any that writes one of its inputs, or a motion file into a folder of them."""
    writers: dict[Path, Job] = {}
    within: dict[Path, set[int]] = {}
    for job in jobs:
        for path in job.writes:
            if (first := writers.setdefault(path, job)) is not job:
                job.fault = f"{first.title} writes '{path.name}' too. Give each job its own output."
            for folder in path.parents if path.suffix.lower() == ".bvh" else ():
                within.setdefault(folder, set()).add(job.number)
    for job in jobs:
        # A plan that a job has yet to write names nothing, and that job waits for its database.
        named = [db for path in job.reads if path not in writers for db in database_of(path)]
        for path in (*job.reads, *named):
            job.after |= {writers[path].number} if path in writers else within.get(path, set())
        job.after.discard(job.number)
