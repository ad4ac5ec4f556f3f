"""Fetching public capture: which files to ask for, and what became of each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from motiondb.errors import MotiondbError, first_few, require_between, warn
from motiondb.files import PathLike
from motiondb_datasets import cmu, delivery
from motiondb_datasets.cache import Cache
from motiondb_datasets.catalogue import Dataset, list_datasets
from motiondb_datasets.cmu import Trial
from motiondb_datasets.remote import Outcome, Remote
from motiondb_datasets.transfer import TransferError, is_web_address
from motiondb_datasets.verifying import Verified, verified_bvh, verified_text

# The index omits trials, so ask this far past the last known one. Each costs a request.
LOOK_AHEAD = 15


@dataclass
class Fetched:
    """What `fetch` did. Each of `files` is in `folder`, and was downloaded or else cached."""

    dataset: Dataset
    url: str
    folder: Path
    cache: Path
    files: list[Path] = field(default_factory=list)
    downloaded: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # the user's version differs, and stays
    failed: dict[str, str] = field(default_factory=dict)  # a file or subject, and the cause
    mirror_down: str = ""  # why the rest was not asked for
    labels: Path | None = None
    credit: Path | None = None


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
        search = _Search(remote, store, refresh, whole, single)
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


class _Search:
    """Finds trials by asking for them, since a static mirror lists none."""

    def __init__(
        self,
        remote: Remote,
        cache: Cache,
        refresh: bool,
        whole: dict[int, bool],
        single: set[Trial],
    ) -> None:
        self.remote, self.cache, self.refresh = remote, cache, refresh
        self.whole, self.single = whole, single
        self.index: dict[Trial, str] = {}
        self.index_fault = ""
        self.lacking = cache.lacking()
        self.found: set[Trial] = set()
        self.failed: dict[Trial, str] = {}

    def read_index(self) -> None:
        file = None if self.refresh else self.cache.read(cmu.INDEX)
        if not file and (self.refresh or cmu.INDEX not in self.lacking):
            [(_, outcome)] = self.remote.download([(None, cmu.INDEX)], verified_text)
            self.index_fault = str(outcome) if isinstance(outcome, TransferError) else ""
            file = self._remember(cmu.INDEX, outcome)
        self.index = cmu.read_index(file.data) if file else {}

    def files(
        self, progress: Callable[[str, int, int], None]
    ) -> Iterator[tuple[Trial, Verified, bool]]:
        """Each trial that is to be had, and whether it was downloaded just now."""
        seen: set[Trial] = set()
        while batch := sorted(self._candidates() - seen):
            done = len(seen)
            seen.update(batch)
            for trial, outcome, fresh in self._outcomes(batch):
                if isinstance(outcome, Verified):
                    self.found.add(trial)
                    yield trial, outcome, fresh
                elif outcome is not None:
                    self.failed[trial] = str(outcome)
                done += 1
                progress(f"Fetching ({len(self.found)} found)", done, len(seen))

    def _candidates(self) -> set[Trial]:
        listed = {trial.subject for trial in self.index}
        last = {subject: 0 if subject in listed else cmu.LAST_TRIAL for subject in self.whole}
        for subject, number in (*self.index, *self.found):
            if subject in last:
                reach = max(number, min(number + LOOK_AHEAD, cmu.LAST_TRIAL))
                last[subject] = max(last[subject], reach)
        return self.single | {Trial(s, n + 1) for s in last for n in range(last[s])}

    def _outcomes(self, batch: list[Trial]) -> Iterator[tuple[Trial, Outcome, bool]]:
        # What was asked for by name is never taken to be lacking on an earlier run's word.
        promising = {trial.subject for trial in batch if trial.path not in self.lacking}
        promising |= {trial.subject for trial in self.found}
        unknown = []
        for trial in batch:
            named = trial in self.single or (
                self.whole[trial.subject] and trial.subject not in promising
            )
            if not self.refresh and not named and trial.path in self.lacking:
                yield trial, None, False
            elif not self.refresh and (file := self.cache.read(trial.path)):
                yield trial, file, False
            else:
                unknown.append((trial, trial.path))
        for trial, outcome in self.remote.download(unknown, verified_bvh):
            self._remember(trial.path, outcome)
            yield trial, outcome, True

    def _remember(self, path: str, outcome: Outcome) -> Verified | None:
        if outcome is None:
            self.lacking.add(path)
        elif isinstance(outcome, Verified):
            self.lacking.discard(path)
            self.cache.write(path, outcome)
            return outcome
        return None

    def conclude(self) -> dict[str, str]:
        """Note what is lacking, warn of what may be, and give the failures."""
        if self.found:  # else the address may be wrong, or the mirror not yet filled
            self.cache.note_lacking(self.lacking)
        if self.index_fault and self.found:
            warn(f"the index was not fetched, so tags are missing: {self.index_fault}. Run again.")
        failed = {}
        for trial in sorted(self.failed.keys() | self.single - self.found):
            cause = self.failed.get(trial, f"there is no {self.remote.url}/{trial.path}")
            # Behind a dead host, nobody knows which of the numbers are files.
            guessed = self.remote.down and trial not in self.single and trial not in self.index
            failed[f"subject {trial.subject}" if guessed else trial.name] = cause
        met = {trial.subject for trial in (*self.found, *self.failed)}
        for subject in sorted(self.whole.keys() - met):
            if self.whole[subject] or not self.found:
                example = f"{self.remote.url}/{Trial(subject, 1).path}"
                failed[f"subject {subject}"] = f"the mirror has none of its files, like {example}"
        unmet = sorted(self.index.keys() - self.found - self.failed.keys() - self.single)
        if names := [t.stem for t in unmet if t.subject in met and t.subject in self.whole]:
            warn(f"the mirror lists but lacks {first_few(names, 3)}. --refresh asks again.")
        return failed
