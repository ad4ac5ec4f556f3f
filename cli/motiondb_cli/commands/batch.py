from __future__ import annotations

import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from motiondb_cli import console, options

STATUSES = ("done", "already done", "failed", "skipped")


def batch(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="JOBS.toml", help="A [[job]] table for each command.")
    ],
    jobs: options.Jobs = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Skip finished jobs whose inputs and outputs are unchanged."),
    ] = False,
) -> None:
    """Run many commands in parallel. A failed job does not stop the others.

    Example: motiondb batch jobs.toml --jobs 4
    """
    from motiondb_cli.jobs import read_jobs
    from motiondb_cli.record import Record
    from motiondb_cli.scheduling import run_jobs

    began = time.perf_counter()
    listed = read_jobs(file, getattr(context.find_root().command, "commands", {}))
    counts: Counter[str] = Counter()
    failed = []
    file = file.resolve()
    try:
        with (
            closing(Record(file, resume=resume)) as record,
            closing(run_jobs(listed, file.parent, jobs, record)) as outcomes,
            console.progress() as progress,
        ):
            progress("Jobs", 0, len(listed))
            for job, outcome in outcomes:
                counts[outcome.status] += 1
                progress("Jobs", counts.total(), len(listed))
                sys.stdout.write(outcome.printed)
                for message in outcome.messages:
                    kind, _, text = message.partition(": ")
                    console.say(f"{kind}: {job.title}: {text}")
                if outcome.status == "failed":
                    failed.append(job.number)
    except KeyboardInterrupt:
        console.say(f"Stopped after {counts.total()} of {len(listed)}. Go on with --resume.")
        raise typer.Exit(130) from None
    summary = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    print(
        f"{console.counted(len(listed), 'job')} in {time.perf_counter() - began:.1f} s: {summary}"
    )
    if failed:
        named = ", ".join(listed[number - 1].title for number in sorted(failed)[:10])
        console.complain(
            f"{named}{', ...' if len(failed) > 10 else ''} failed, for the causes above."
        )
        raise typer.Exit(1)
