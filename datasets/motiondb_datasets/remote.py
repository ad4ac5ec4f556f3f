"""A mirror: when to try a file again, and when to give up on the whole host."""

from __future__ import annotations

import _thread
import queue
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from motiondb_datasets.transfer import (
    Body,
    Client,
    RefusedError,
    StalledError,
    TransferError,
    UnreachableError,
)
from motiondb_datasets.verifying import OPEN_END, Verified, refuse_stand_ins

FIRST_PAUSE_SECONDS = 0.5  # doubled at each try
LONGEST_PAUSE_SECONDS = 60.0

Item = TypeVar("Item")
Check = Callable[[Body], Verified]
Outcome = Verified | TransferError | None  # None: the mirror has no such file


class Remote:
    """`witness` is a path that a healthy mirror lacks. `down` says why the host was given up."""

    def __init__(
        self, url: str, witness: str, *, jobs: int, timeout: float, retries: int, lenient: bool
    ) -> None:
        self.url, self.down = url, ""
        self._witness, self._jobs, self._retries, self._lenient = witness, jobs, retries, lenient
        self._client = Client(url, timeout, jobs)
        self._examining = threading.Lock()
        self._answered = self._resume = float("-inf")  # times on the monotonic clock

    def close(self) -> None:
        self._client.close()

    def download(
        self, items: Sequence[tuple[Item, str]], check: Check
    ) -> Iterator[tuple[Item, Outcome]]:
        """Each item with the outcome for its path, as they finish."""
        waiting = iter(items)
        done: queue.SimpleQueue[tuple[Item, Outcome] | Exception] = queue.SimpleQueue()

        def work() -> None:
            try:
                for item, path in waiting:
                    done.put((item, self._download(path, check)))
            except Exception as error:
                done.put(error)

        # Ctrl-C would wait for an executor's threads, and can break the lock in Thread.start.
        for _ in items[: self._jobs]:
            _thread.start_new_thread(work, ())
        for _ in items:
            if isinstance(result := done.get(), Exception):
                raise result
            yield result

    def _download(self, path: str, check: Check) -> Outcome:
        try:
            return self._persist(path, check)
        except TransferError as error:
            self._examine(error)
            return error

    def _persist(self, path: str, check: Check) -> Verified | None:
        earlier = None
        for left in range(self._retries, -1, -1):
            try:
                if (body := self._get(path)) is None:
                    return None
                if not (found := check(body)).flaw:
                    return found
                if not left and (earlier or self._get(path)) == body:
                    # The same at every try: this is how the mirror holds it, or how a line cuts it.
                    if body.whole or self._lenient or found.flaw == OPEN_END:
                        return found
                    remedy = "--lenient keeps it if the mirror holds it so"
                    raise RefusedError(f"{found.flaw}, with no length to check ({remedy})")
                earlier = body
                raise TransferError(found.flaw)
            except TransferError as error:
                self._pause(error, left)
        raise AssertionError("the last try returns or raises")

    def _get(self, path: str) -> Body | None:
        while (rest := self._resume - time.monotonic()) > 0 and not self._client.closed.wait(rest):
            pass
        if self._client.closed.is_set():
            raise RefusedError(self.down or "the download was stopped")
        if (body := self._client.get(f"{self.url}/{path}")) is not None:
            refuse_stand_ins(body)
        self._answered = time.monotonic()
        return body

    def _pause(self, error: TransferError, tries_left: int) -> None:
        """Wait for the next try, or raise `error` if there is to be none."""
        if error.pause > LONGEST_PAUSE_SECONDS:
            raise RefusedError(f"{error} and asks for a pause of {error.pause:.0f} s")
        if error.pause:  # which is asked of all downloads
            self._resume = max(self._resume, time.monotonic() + error.pause)
        if not tries_left or isinstance(error, RefusedError):
            raise error
        seconds = FIRST_PAUSE_SECONDS * 2 ** (self._retries - tries_left)
        self._client.closed.wait(min(seconds, LONGEST_PAUSE_SECONDS) * random.uniform(0.75, 1))

    def _examine(self, failure: TransferError) -> None:
        """After a file has failed for good, find out if every other would too."""
        since = time.monotonic()
        with self._examining:
            if self._client.closed.is_set() or self._answered > since:
                return
            if isinstance(failure, UnreachableError) or not self._answers():
                self.down = str(failure)
                self.close()

    def _answers(self) -> bool:
        with suppress(TransferError):
            for left in range(self._retries, -1, -1):
                try:
                    self._get(self._witness)
                    return True
                except TransferError as error:
                    self._pause(error, 0 if isinstance(error, StalledError) else left)
        return False
