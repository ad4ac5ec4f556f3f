"""Fetching public capture into a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from motiondb.errors import MotiondbError, first_few, require_between, warn
from motiondb.files import PathLike
from motiondb_datasets import cmu, delivery
from motiondb_datasets.cache import Cache
from motiondb_datasets.catalogue import Dataset, list_datasets
from motiondb_datasets.remote import Remote
from motiondb_datasets.searching import Search
from motiondb_datasets.transfer import is_web_address


@dataclass
class Fetched:
    """What `fetch` did. Each of `files` is in `folder`, and was downloaded or else cached."""

    dataset: Dataset
    """The set that was asked for."""
    url: str
    """The mirror that was asked."""
    folder: Path
    """The folder that was filled."""
    cache: Path
    """Where this mirror's files are kept between runs."""
    files: list[Path] = field(default_factory=list)
    """The BVH files that were asked for and are in `folder`, in order."""
    downloaded: list[Path] = field(default_factory=list)
    """Those of `files` that were not in the cache."""
    kept: list[Path] = field(default_factory=list)
    """Those of `files` where the user's version differs from the mirror's, and stays."""
    failed: dict[str, str] = field(default_factory=dict)
    """Each file or subject that was not fetched, with the cause."""
    mirror_down: str = ""
    """Why the rest was not asked for, if the mirror was given up."""
    labels: Path | None = None
    """The labels file with the trials' tags, if one was written."""
    credit: Path | None = None
    """The file with the set's credit and terms, if any trial was fetched."""


def fetch(
    name: str,
    folder: PathLike | None = None,
    *,
    subjects: str | int | Iterable[int] = (),
    trials: str | Iterable[str] = (),
    url: str | None = None,
    cache: PathLike | None = None,
    jobs: int = 4,
    timeout: float = 15.0,
    retries: int = 3,
    refresh: bool = False,
    overwrite: bool = False,
    lenient: bool = False,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Fetched:
    """Put verified BVH files, their tags and the credit in `folder` (default: the set's name).

    Gets all of `subjects`, like "16,5-9" or [16, 14], and `trials`, like "16_11,14_01-03".
    `timeout` is the seconds of silence that end a try. `refresh` ignores the cache, `overwrite`
    replaces edited BVH files, and `lenient` keeps a short file that came with no length.
    `progress` gets a stage's name, how much is done and its size.

    A download that fails raises nothing and stops no other: look at the result's `failed`.
    """
    (dataset,) = list_datasets(name)
    whole, single = cmu.chosen_subjects(subjects), cmu.chosen_trials(trials)
    if not whole and not single:
        raise MotiondbError("nothing was chosen. Give --subjects, like 16,14, or --trials 16_11.")
    require_between("jobs", jobs, 1, 16)
    require_between("timeout", timeout, 0.01, 3600, "s")
    require_between("retries", retries, 0, 20)
    url, folder = _address(url, dataset), Path(dataset.name if folder is None else folder)
    if folder.exists() and not folder.is_dir():
        raise MotiondbError("this is a file. Give -o a folder.", folder)

    store = Cache(cache, dataset.name, url)
    result = Fetched(dataset, url, folder, store.folder)
    remote = Remote(
        url, cmu.NO_TRIAL.path, jobs=jobs, timeout=timeout, retries=retries, lenient=lenient
    )
    with closing(remote):
        search = Search(remote, store, refresh, whole, single)
        progress("Reading the index", 0, 1)
        search.read_index()
        flaws = {}
        for trial, file, fresh in search.files(progress):
            path = folder / trial.name
            result.credit = result.credit or delivery.write_credit(folder, dataset)
            if not delivery.deliver(path, file.data, overwrite):
                result.kept.append(path)
            result.files.append(path)
            result.downloaded += [path] * fresh
            flaws[path] = file.flaw

    for paths in (result.files, result.downloaded, result.kept):
        paths.sort()
    result.failed, result.mirror_down = search.conclude(), remote.down
    if result.files:
        result.labels = delivery.write_labels(folder, dataset, search.index)
    for path in filter(flaws.get, result.files):
        warn(f"{flaws[path]}, the same at every try. It is kept as the mirror sent it.", path)
    if result.kept:
        names = first_few([path.name for path in result.kept], 3)
        warn(f"kept your {names}, which the mirror holds differently. See --overwrite.", folder)
    return result


def _address(given: str | None, dataset: Dataset) -> str:
    from_environment = os.environ.get(dataset.url_variable)
    url = (from_environment or dataset.url if given is None else given).strip().rstrip("/")
    if not is_web_address(url) or any(mark in url for mark in "?#") or "@" in url.split("/")[2]:
        source = dataset.url_variable if given is None else "--url"
        remedy = "Give the http:// or https:// folder that holds data/, with no login or query."
        raise MotiondbError(f"{source} is no mirror's address. {remedy}")
    return url
