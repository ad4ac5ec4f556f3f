"""The jobs file: each table becomes a job or a sweep of them, which learn what to wait for."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError, suggestion, warn
from motiondb.files import read_text
from motiondb.formats.toml_text import read_toml
from motiondb_cli.batch.globs import Globs
from motiondb_cli.batch.job import Folder, Job, database_of, is_motion
from motiondb_cli.batch.job_keys import NOT_JOBS, Keys, flags_of, normal, tidied
from motiondb_cli.batch.sweeps import MOST_JOBS, Sweep, TooManyJobsError

IGNORES_CASE = sys.platform in ("win32", "darwin")  # as their disks usually do
_HEADING = re.compile(r"\s*\[\[\s*job\s*\]\]", re.IGNORECASE)


def read_jobs(path: Path, commands: Mapping[str, Any]) -> list[Job]:
    """A mistake in a table fails that table alone, as one job."""
    file = _JobsFile(path, commands)
    # A glob must match the same files in every run and shard, so what its own table or a later
    # one writes is left out. That is known only once those have been read.
    ignored: list[set[str]] = [set() for _ in file.tables]
    again = True
    while again:
        jobs: list[Job] = []
        writers: dict[str, Job] = {}
        file.claimed.clear()
        globs = [Globs(file.folder, writers, paths) for paths in ignored]
        for number, own in enumerate(globs, 1):
            added = file.jobs_of(number, own, MOST_JOBS - len(jobs))
            jobs += added
            for job in added:
                for written in job.writes:
                    writers.setdefault(written, job)
                    file.claimed.setdefault(_on_disk(written), job)
        again = False
        for own, paths in zip(globs, ignored, strict=True):
            if outputs := own.found & writers.keys():
                paths |= outputs
                again = True
    for number, doubts in file.doubts.items():
        for doubt in doubts:
            warn(doubt, path, file.lines.get(number))
    for number, job in enumerate(jobs, 1):
        job.number = number
    _link(jobs, writers)
    return jobs


class _JobsFile:
    def __init__(self, path: Path, commands: Mapping[str, Any]) -> None:
        content = normal(read_toml(path))
        for key in content.keys() - {"job", "defaults"}:
            remedy = suggestion(key, ["job", "defaults"])
            remedy = "Write [job.sweep], below its job's keys." if key == "sweep" else remedy
            raise MotiondbError(f"no table '{key}'. {remedy}", path)
        tables, defaults = content.get("job"), content.get("defaults", {})
        if (
            not tables
            or not isinstance(tables, list)
            or not all(isinstance(t, dict) for t in [*tables, defaults])
        ):
            raise MotiondbError("there are no jobs. Begin each with a [[job]] line.", path)
        self.path, self.folder = path, Folder(path.resolve().parent)
        self.tables, self.defaults = list(map(normal, tables)), normal(defaults)
        self.flags = {name: flags_of(one) for name, one in commands.items() if name not in NOT_JOBS}
        known = {"command", "inputs"}.union(*self.flags.values())
        for key in self.defaults.keys() - known:
            remedy = "Give each job its own." if key == "sweep" else suggestion(key, sorted(known))
            raise MotiondbError(f"no key '{key}' in [defaults]. {remedy}", path)
        lines = [n for n, text in enumerate(read_text(path).split("\n"), 1) if _HEADING.match(text)]
        self.lines = dict(enumerate(lines, 1)) if len(lines) == len(tables) else {}
        self.doubts: dict[int, list[str]] = {}
        self.claimed: dict[str, Job] = {}  # what the tables so far write, as the disk names it

    def jobs_of(self, number: int, globs: Globs, room: int) -> list[Job]:
        table = dict(self.tables[number - 1])
        command = str(table.pop("command", self.defaults.get("command", ""))).strip().lower()
        line = self.lines.get(number)
        jobs: list[Job] = []
        try:
            self._expand(jobs, Job(number, command=command), table, globs, room)
        except TooManyJobsError as error:
            raise MotiondbError(str(error), self.path, line) from None
        except MotiondbError as error:
            failed = jobs[0] if jobs and "sweep" not in table else Job(number, command=command)
            if failed.output is None and "output" in table:
                failed.output = str(table["output"])
            failed.writes = tuple(dict.fromkeys(path for job in jobs for path in job.writes))
            failed.fault = str(MotiondbError(str(error), self.path, line))
            return [failed]
        return jobs

    def _expand(
        self, jobs: list[Job], like: Job, table: dict[str, Any], globs: Globs, room: int
    ) -> None:
        """Adds to `jobs`. After a fault, they still tell what they would have written."""
        command, given = like.command, table.get("sweep")
        keys = Keys(command, self.flags.get(command, {}), self.folder, sweeping=given is not None)
        swept = normal(given) if isinstance(given, dict) else {}
        for key in swept.keys() & table.keys() - {"sweep"}:
            raise MotiondbError(f"'{key}' is in the job and in its sweep. Remove one.")
        merged = {k: v for k, v in self.defaults.items() if k in (*keys.flags, "inputs")} | table
        settings, faults = {}, []
        if command not in self.flags:
            cause = f"no command '{command}'." if command else "the job has no command."
            if "command" in swept:
                raise MotiondbError("'command' cannot be swept. Write it above [job.sweep].")
            faults.append(MotiondbError(f"{cause} {suggestion(command, self.flags)}"))
        for key in (key for key in merged if key != "sweep" and key not in swept):
            try:
                settings[key] = tidied(key, merged[key])
            except MotiondbError as error:
                faults.append(error)
        if given is None:
            jobs.append(like)
            keys.fill_outputs(like, settings)
            if faults:
                raise faults[0]
            keys.fill(like, settings)
            _refuse_shared_outputs(jobs, self.claimed, None)
            return
        if faults:
            raise faults[0]
        sweep = Sweep(given, settings, keys, globs)
        if sweep.count > room:
            raise TooManyJobsError(MOST_JOBS - room + sweep.count)
        for index, (values, own) in enumerate(sweep.settings(), 1):
            jobs.append(job := Job(like.table, index, command=command, swept=values))
            keys.fill_outputs(job, own)
            try:
                if not faults:
                    keys.fill(job, own)
            except MotiondbError as error:
                faults.append(error)
        if faults and not all(job.writes for job in jobs):
            jobs.clear()  # it would write over its inputs, which other jobs may still read
        self.doubts[like.table] = sweep.doubts()
        if faults:
            raise faults[0]
        if "output" not in settings and getattr(keys.flags.get("output"), "required", False):
            raise MotiondbError('the job has no output. Write it like output = "out/{index}.bvh".')
        _refuse_shared_outputs(jobs, self.claimed, sweep)


def _refuse_shared_outputs(jobs: list[Job], above: Mapping[str, Job], sweep: Sweep | None) -> None:
    own: dict[str, Job] = {}
    for job in jobs:
        for path in job.writes:
            if other := above.get(folded := _on_disk(path)):
                cause = f"{other.title} writes '{Path(path).name}' too{_but_for_case(path, other)}."
                raise MotiondbError(f"{cause} Give each job its own output.")
            if (first := own.setdefault(folded, job)) is not job and sweep:
                name = f"'{Path(path).name}'{_but_for_case(path, first)}"
                cause = f"more than one job would write {name}."
                raise MotiondbError(f"{cause} {sweep.remedy(first, job)}")


def _on_disk(path: str) -> str:
    return path.lower() if IGNORES_CASE else path


def _but_for_case(path: str, other: Job) -> str:
    return "" if path in other.writes else ", but for letter case, which some disks ignore"


def _link(jobs: list[Job], writers: Mapping[str, Job]) -> None:
    """A job waits for any that writes one of its inputs, or motion into a folder of them."""
    read = {path for job in jobs for path in job.reads}
    filled = {path: job for path, job in writers.items() if job.fills_folder}

    @cache
    def from_top(folder: str) -> tuple[str, ...]:
        return tuple(map(str, (Path(folder), *Path(folder).parents)))

    def above(path: str) -> tuple[str, ...]:
        return from_top(path.rpartition(os.sep)[0] or os.sep)

    within: dict[str, list[int]] = {}
    for path, job in writers.items():
        if job.fills_folder or is_motion(path):
            for folder in read.intersection(above(path)):
                within.setdefault(folder, []).append(job.number)

    def makers(path: str) -> Iterator[int]:
        yield from within.get(path, ())
        if path in writers:
            yield writers[path].number
            return  # if it is a plan, its writer waits for the database
        yield from (filled[top].number for top in (above(path) if filled else ()) if top in filled)
        yield from (writers[db].number for db in database_of(path) if db in writers)

    needs = {path: tuple(makers(path)) for path in read}
    for job in jobs:
        if not job.fault:
            job.after = tuple(
                {number for path in job.reads for number in needs[path]} - {job.number}
            )
