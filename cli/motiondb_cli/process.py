"""What is set for the whole process: wildcards, memory, and the signals that stop it."""

from __future__ import annotations

import _thread
import gc
import glob
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# New objects between searches for cycles. At Python's 700, searching what the imports make is a
# tenth of a short run. Many more would let cycles hold on to large arrays.
COLLECTING_EVERY = 20_000


def collect_seldom() -> None:
    gc.set_threshold(COLLECTING_EVERY)


def expanded(arguments: Sequence[str]) -> list[str]:
    """The shells of Windows leave * and ? to the program. A word that matches nothing stays."""
    if sys.platform != "win32":
        return list(arguments)

    def matches(word: str) -> list[str]:
        wild = "*" in word or "?" in word
        return sorted(glob.glob(word.replace("[", "[[]"))) if wild else []  # noqa: PTH207

    return [name for word in arguments for name in matches(word) or [word]]


def run_as_program(arguments: Sequence[str]) -> int:
    collect_seldom()
    pressed: list[int] = []

    def interrupt(number: int, _: object) -> None:
        pressed.append(number)
        raise KeyboardInterrupt

    def swallowed(report: Any) -> None:
        """The compiler calls back into Python, and nothing can be raised through it."""
        if isinstance(report.exc_value, KeyboardInterrupt):
            again = threading.Timer(0.01, _thread.interrupt_main)
            again.daemon = True
            again.start()
        elif not pressed:
            sys.__unraisablehook__(report)

    ours = threading.current_thread() is threading.main_thread()
    if ours := ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = swallowed
    try:
        from motiondb_cli.app import run

        status = run(expanded(arguments), own_process=True)
    except Exception:  # an interrupted import or kernel may raise anything
        if not pressed:
            raise
    finally:
        if ours:  # what is left is Python's own tidying, which would print a traceback
            signal.signal(signal.SIGINT, signal.SIG_IGN if pressed else signal.default_int_handler)
        gc.freeze()  # or Python searches everything several times over as it exits
    return 130 if pressed else status


@contextmanager
def terminating_as_ctrl_c() -> Iterator[None]:
    """A render farm stops a task with SIGTERM, and the manifest should still be written."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C waits. A worker inherits this, and so prints no traceback while it starts up."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
