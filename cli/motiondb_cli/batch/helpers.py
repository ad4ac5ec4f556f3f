"""On a Dask worker: a process for each thread's jobs.

A job sets the folder and the output streams of its whole process, so threads cannot share one.
It can also be stopped at once, and its crash does not take the worker along.
"""

from __future__ import annotations

import _thread
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError
from motiondb_cli.batch.workers import DIED, GRACE_SECONDS, Outcome, prepare_worker, run_job

_Helper = subprocess.Popen[bytes]

_LOCK = threading.Lock()
_IDLE: list[_Helper] = []
_BUSY: dict[_Helper, str] = {}  # with the batch that each works for
_STOPPED: set[str] = set()


def run_apart(arguments: Sequence[str], folder: Path, batch: str, code: str) -> Outcome:
    """The task of a cluster: `run_job`, in a process that is kept for the batch's later jobs."""
    from distributed import get_worker

    from motiondb_preprocessing.cluster import fingerprint

    if code != fingerprint() or not folder.is_dir():  # it joined after the batch looked at all
        cause = f"worker {get_worker().address} has another version of motiondb, or lacks {folder}."
        raise MotiondbError(f"{cause} Set it up like the others.")
    with _LOCK:
        if batch in _STOPPED:
            return Outcome("not reached")
        _IDLE[:] = [helper for helper in _IDLE if helper.poll() is None]
        helper = _IDLE.pop() if _IDLE else _started()
        _BUSY[helper] = batch
    assert helper.stdin and helper.stdout
    try:
        helper.stdin.write(pickle.dumps((arguments, folder)))
        helper.stdin.flush()
        while not isinstance(answer := pickle.load(helper.stdout), Outcome):
            get_worker().log_event(batch, answer)
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        answer = DIED
    with _LOCK:
        del _BUSY[helper]
        if answer is not DIED and batch not in _STOPPED:
            _IDLE.append(helper)
            return answer
    _end([helper])
    return answer


def stop(batch: str) -> None:
    """End the batch's running jobs, and give back the memory of the idle processes."""
    with _LOCK:
        _STOPPED.add(batch)
        helpers = [*_IDLE, *(helper for helper, own in _BUSY.items() if own == batch)]
        _IDLE.clear()
    _end(helpers)


def _started() -> _Helper:
    # Not by multiprocessing, which allows a worker that has a nanny no children.
    line = [sys.executable, "-P", "-m", __name__]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    return subprocess.Popen(line, stdin=pipe, stdout=pipe, env=env, start_new_session=True)


def _end(helpers: Sequence[_Helper]) -> None:
    for helper in helpers:
        with suppress(OSError):
            assert helper.stdin
            helper.stdin.close()
    deadline = time.monotonic() + GRACE_SECONDS
    for helper in helpers:
        with suppress(subprocess.TimeoutExpired):
            helper.wait(max(deadline - time.monotonic(), 0))
        helper.kill()
        helper.wait()


def _serve() -> None:
    """Runs jobs until its input ends, as it also does when the worker is killed."""
    asked, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a library prints must not get among the answers
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(asked))
        _thread.interrupt_main()  # unwinding removes a draft
        jobs.put(None)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    def send(answer: object) -> None:
        answers.write(pickle.dumps(answer))
        answers.flush()

    prepare_worker(send)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(OSError, KeyboardInterrupt):
        threading.Thread(target=listen, daemon=True).start()
        while job := jobs.get():
            send(run_job(*job))
    os._exit(0)


if __name__ == "__main__":
    _serve()
