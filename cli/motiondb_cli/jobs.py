"""The jobs file: each table becomes a command line, and learns which jobs it must wait for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import piece_file, plan_beside, read_toml

NOT_JOBS = ("batch", "demo")
_FILE_FLAGS = ("path", "curves", "skeleton", "rig")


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

    jobs = []
    for number, table in enumerate(map(_normal, tables), 1):
        job = Job(number, f"job {number}" + (f" ({table['output']})" if "output" in table else ""))
        try:
            _fill(job, table, defaults, flags, path.resolve().parent)
        except MotiondbError as error:
            job.fault = f"{path}: {error}"
        jobs.append(job)
    _link(jobs)
    return jobs


def _normal(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip("- ").lower().replace("_", "-"): value for key, value in table.items()}


def _flags(command: Any) -> dict[str, bool]:
    """Each long option's name, and whether it is a switch."""
    return {
        name[2:]: parameter.is_flag
        for parameter in command.params
        for name in parameter.opts
        if name.startswith("--")
    }


def _fill(
    job: Job,
    table: dict[str, Any],
    defaults: dict[str, Any],
    flags: Mapping[str, Mapping[str, bool]],
    folder: Path,
) -> None:
    command = str(table.get("command", defaults.get("command", ""))).strip().lower()
    own = flags.get(command, {})
    table = {key: value for key, value in defaults.items() if key in (*own, "inputs")} | table
    table.pop("command", None)
    if isinstance(output := table.get("output"), str) and output and "\0" not in output:
        job.writes = [(folder / output).resolve()]
        job.writes += [plan_beside(job.writes[0])] if command == "query" else []
    if command not in flags:
        cause = f"no command '{command}'." if command else "the job has no command."
        raise MotiondbError(f"{cause} {suggestion(command, flags)}")
    inputs = table.pop("inputs", [])
    inputs = [inputs] if isinstance(inputs, str) else inputs
    if not inputs or not isinstance(inputs, list) or not all(isinstance(i, str) for i in inputs):
        raise MotiondbError('inputs must list file names. Write it like inputs = ["walk.bvh"].')
    if "\0" in "".join(map(str, [*inputs, *table.values()])):
        raise MotiondbError("a name holds a null character. Remove it.")

    job.arguments = [command]
    for key, value in table.items():
        if key not in own and own.get(f"no-{key}") and isinstance(value, bool):
            key, value = f"no-{key}", not value
        if key not in own:
            raise MotiondbError(f"{command} has no '{key}'. {suggestion(key, ['inputs', *own])}")
        if own[key] != isinstance(value, bool):
            raise MotiondbError(
                f"'{key}' is {value!r}. Give {'true or false' if own[key] else 'a value'}."
            )
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        job.arguments += [f"--{key}"] * value if own[key] else [f"--{key}={text}"]
    job.arguments += ["--", *inputs]
    names = [*inputs, *(str(table[key]) for key in _FILE_FLAGS if key in table)]
    job.reads = [piece_file(str(folder / name))[0].resolve() for name in names]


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
        for path in job.reads:
            job.after |= {writers[path].number} if path in writers else within.get(path, set())
        job.after.discard(job.number)
