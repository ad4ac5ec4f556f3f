from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from motiondb.errors import counted
from motiondb_cli import console, options

if TYPE_CHECKING:
    from motiondb_cli.batch.manifest import Manifest
    from motiondb_cli.batch.record import Record
    from motiondb_cli.batch.shards import Share
    from motiondb_cli.batch.tally import Tally
    from motiondb_cli.batch.workers import Pool


def batch(
    context: typer.Context,
    file: Annotated[
        Path, Argument(metavar="JOBS.toml", help="A [[job]] table for each command or sweep.")
    ],
    jobs: options.Jobs = None,
    resume: Annotated[
        bool,
        Option("--resume", help="Skip finished jobs whose inputs and outputs are unchanged."),
    ] = False,
    shard: Annotated[
        str | None,
        Option(metavar="I/N", help="Run only part I of N, where I is from 1 to N."),
    ] = None,
    manifest: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Each job's status and figures, as JSON lines or .csv. "
            "[default: JOBS.manifest.jsonl]",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the commands that would be run, and run none.")
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Run many commands in parallel.

    A failed job does not stop the others. A job with
    sweep = { seed = "0:100", path = "paths/*.csv" } is run for every combination, and its output is
    a pattern like "out/{path}_{seed:03}.npz".

    Examples:
      motiondb batch jobs.toml --jobs 4
      motiondb batch jobs.toml --shard 1/8 --resume
    """
    from motiondb_cli.batch.jobs import read_jobs
    from motiondb_cli.batch.manifest import Manifest, manifest_path
    from motiondb_cli.batch.record import Record
    from motiondb_cli.batch.shards import Shard, Share, share_of
    from motiondb_cli.batch.tally import Tally

    began = time.perf_counter()
    part = None if shard is None else Shard.parse(shard)
    listed = read_jobs(file, getattr(context.find_root().command, "commands", {}))
    path = manifest_path(manifest, file, listed, part)
    share = share_of(listed, part) if part else Share(listed)
    size = counted(len(share.own), "job")
    if part:
        size += f" of {len(listed):,} (shard {part.number}/{part.count})"
    record, tally = Record(file.resolve(), listed, part, resume=resume), Tally()
    if dry_run:
        _rehearse(share, record, tally)
        console.say(f"{size}: {tally.summary}")
    else:
        count = len(share.own) + len(share.borrowed)
        with _pool(scheduler, jobs, count, file.resolve().parent) as pool:
            _run(
                share, pool, record, Manifest(path, share.own, required=manifest is not None), tally
            )
        print(f"{size} in {time.perf_counter() - began:.1f} s: {tally.summary}", flush=True)
    if tally.failed:
        console.complain(tally.failure)
        raise typer.Exit(1)


@contextmanager
def _pool(scheduler: str | None, jobs: int | None, count: int, folder: Path) -> Iterator[Pool]:
    if scheduler is None:
        from motiondb.threads import cores
        from motiondb_cli.batch.workers import Pool

        yield Pool(max(min(jobs or cores(), count), 1), folder)
        return
    from motiondb_cli.batch.remote import RemotePool
    from motiondb_preprocessing.cluster import connected

    with connected(scheduler) as client:
        yield RemotePool(client, jobs, folder)


def _run(share: Share, pool: Pool, record: Record, manifest: Manifest, tally: Tally) -> None:
    from motiondb_cli.batch.scheduling import run_jobs
    from motiondb_cli.process import interrupts_held, terminating_as_ctrl_c

    borrowed, size = {job.number for job in share.borrowed}, len(share.own)
    try:
        with (
            terminating_as_ctrl_c(),
            closing(record),
            closing(pool),
            console.progress() as progress,
        ):
            record.open()
            progress("Jobs", 0, size)
            for job, outcome in run_jobs(share, pool, record):
                manifest.add(job, outcome)
                tally.add(job, outcome, counted=job.number not in borrowed)
                progress("Jobs", tally.counts.total(), size)
    except KeyboardInterrupt:
        console.say(f"Stopped after {tally.counts.total():,} of {size:,}. Go on with --resume.")
        raise typer.Exit(130) from None
    finally:
        with interrupts_held():
            written = manifest.write()
    tally.tell_the_rest(f", listed in {manifest.path}" if written else "")
    if written:
        print(f"Wrote {manifest.path}")


def _rehearse(share: Share, record: Record, tally: Tally) -> None:
    from motiondb_cli.batch.scheduling import run_jobs
    from motiondb_cli.batch.workers import Rehearsal

    borrowed = {job.number for job in share.borrowed}
    for job, outcome in run_jobs(share, Rehearsal(1, Path()), record):
        if outcome.status == "to run":
            print(shlex.join(("motiondb", *job.arguments)))
        tally.add(job, outcome, counted=job.number not in borrowed)
    tally.tell_the_rest("")
