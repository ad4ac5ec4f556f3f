"""Which of a mirror's files to ask for, and what became of each."""

from __future__ import annotations

from collections.abc import Iterator

from motiondb.errors import first_few, warn
from motiondb.progress import Progress
from motiondb_datasets import cmu
from motiondb_datasets.cache import Cache
from motiondb_datasets.cmu import Trial
from motiondb_datasets.remote import Outcome, Remote
from motiondb_datasets.transfer import TransferError
from motiondb_datasets.verifying import Verified, verified_bvh, verified_text

# The index omits trials, so ask this far past the last known one. Each costs a request.
LOOK_AHEAD = 15


class Search:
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

    def files(self, progress: Progress) -> Iterator[tuple[Trial, Verified, bool]]:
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
