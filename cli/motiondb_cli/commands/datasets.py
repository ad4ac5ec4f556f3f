from __future__ import annotations

import shlex
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from motiondb.errors import MotiondbError, counted, first_few
from motiondb_cli import console, options, usage
from motiondb_cli.helping import Command, Group

if TYPE_CHECKING:
    from motiondb_datasets import Dataset, Fetched

FEW_SUBJECTS = 4

datasets = typer.Typer(name="datasets", cls=Group)


@datasets.callback()
def _group() -> None:
    """List and download public capture.

    Examples:
      motiondb datasets list
      motiondb datasets fetch cmu --subjects 16,14
    """


@datasets.command("list", cls=Command)
def list_(
    name: Annotated[str | None, Argument(metavar="NAME", help="Show more about this set.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show the public sets, with terms and credit.

    Examples:
      motiondb datasets list
      motiondb datasets list cmu
    """
    from motiondb_datasets import list_datasets

    found = list_datasets(name)
    if as_json:
        console.give_figures({"datasets": [asdict(dataset) for dataset in found]}, as_json)
        return
    for dataset in found:
        print(f"{dataset.name}: {dataset.title}", *_credit_lines(dataset), sep="\n")
        if name:
            print(
                _field("Mirror", dataset.url), *(_field("Note", n) for n in dataset.notes), sep="\n"
            )
        print("  Subjects to start with:")
        for subject, content in dataset.recommended[: None if name else FEW_SUBJECTS]:
            print(f"  {subject:5}  {content}")
        first = ",".join(str(subject) for subject, _ in dataset.recommended[:2])
        print(f"  Fetch:  motiondb datasets fetch {dataset.name} --subjects {first}")
        if not name:
            print(f"  More:   motiondb datasets list {dataset.name}")


@datasets.command(cls=Command)
def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="The set: cmu.")],
    subjects: Annotated[
        list[str] | None, Option(metavar="N,...", help="Whole subjects, like 16,14 or 5-9.")
    ] = None,
    trials: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Single trials, like 16_11 or 14_01-03.")
    ] = None,
    output: Annotated[
        Path | None,
        options.output("DIR", "The folder to fill. [default: NAME]"),
    ] = None,
    url: Annotated[
        str | None,
        Option(
            "--url", metavar="URL", help="Another mirror. [default: $MOTIONDB_CMU_URL, or GitHub]"
        ),
    ] = None,
    cache: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Where downloads are kept. [default: $MOTIONDB_CACHE, or your cache folder]",
        ),
    ] = None,
    jobs: Annotated[
        int, Option(callback=usage.between(1, 16), metavar="N", help="Downloads at a time.")
    ] = 4,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The silence that ends a try.")] = 15,
    retries: Annotated[
        int, Option(callback=usage.between(0, 20), metavar="N", help="Further tries.")
    ] = 3,
    refresh: Annotated[bool, Option("--refresh", help="Ask again for what is cached.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace edited BVH files.")] = False,
    lenient: Annotated[
        bool, Option("--lenient", help="Keep a short file from a server that gives no lengths.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Download and verify BVH files.

    Examples:
      motiondb datasets fetch cmu --subjects 16,14
      motiondb datasets fetch cmu --trials 16_11,05_02-04 -o mocap
    """
    import motiondb_datasets

    with console.progress() as progress:
        result = motiondb_datasets.fetch(
            name,
            output,
            subjects=",".join(subjects or ()),
            trials=trials or (),
            url=url,
            cache=cache,
            jobs=jobs,
            timeout=timeout,
            retries=retries,
            refresh=refresh,
            overwrite=overwrite,
            lenient=lenient,
            progress=progress,
        )
    console.give_figures(_figures(result), as_json)
    if result.files and not as_json:
        print(*_summary_lines(result), sep="\n", flush=True)
    if result.failed:
        raise MotiondbError(_failure(result))


def _field(label: str, text: str) -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent=f"  {label + ':':8}",
        subsequent_indent=" " * 10,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _credit_lines(dataset: Dataset) -> list[str]:
    return [_field("Terms", dataset.terms), _field("Credit", dataset.credit)]


def _figures(result: Fetched) -> dict[str, Any]:
    dataset = result.dataset
    words = {"dataset": dataset.name, "terms": dataset.terms, "credit": dataset.credit}
    return vars(result) | words | {"credit_file": result.credit}


def _summary_lines(result: Fetched) -> list[str]:
    fresh, folder = len(result.downloaded), shlex.quote(str(result.folder))
    beside = " and ".join(path.name for path in (result.credit, result.labels) if path)
    return [
        f"{counted(len(result.files), 'file')} in {folder}: {fresh} downloaded, "
        f"{len(result.files) - fresh} from the cache, with {beside}",
        *_credit_lines(result.dataset),
        f"  Next:   motiondb build {folder} --mirror -o {result.dataset.name}.h5",
    ]


def _failure(result: Fetched) -> str:
    """One line. Where there are several causes, each gets a line before it."""
    names: dict[str, list[str]] = {}
    for name, cause in result.failed.items():
        names.setdefault(cause, []).append(name)
    what = f"could not fetch {first_few(list(result.failed), 3)}"
    if result.mirror_down:
        cause = f"{result.url} is not serving ({result.mirror_down})"
        return f"{what}: {cause}. Check your connection and run again, or give another --url."
    remedy = "Check the numbers and --url, or run again: only what is missing is fetched."
    if len(names) == 1:
        return f"{what}: {next(iter(names))}. {remedy}"
    for cause, own in names.items():
        console.say(f"failed: {first_few(own, 3)}: {cause}")
    return f"{what}. {remedy}"
