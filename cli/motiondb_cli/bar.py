"""The progress bar of a terminal. It appears once a step is slow, and makes way for any text."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TextIO

DELAY_SECONDS = 0.5  # a shorter step shows no bar, which would only flicker
DRAW_SECONDS = 0.1
PACE_SECONDS = 10.0  # the time left comes from the last one or two of these: steady against current


@dataclass
class _Stage:
    name: str
    began: float
    marks: tuple[tuple[float, int], tuple[float, int]]  # two earlier times, with what was done
    done: int = 0
    size: int = 0
    told: float = 0.0
    passed: bool = False  # another has begun since, so it may be over without having said so
    outer: bool = False  # it has gone on after that, so the others are its parts

    def left(self, now: float) -> str:
        then, first = self.marks[0]
        if self.done <= first:
            return f"{timedelta(seconds=int(now - self.began))} so far"
        pace = (self.told - then) / (self.done - first)
        # It counts down between two tellings, but by no more than half.
        seconds = pace * (self.size - self.done)
        return f"{timedelta(seconds=int(max(seconds - (now - self.told), seconds / 2)) + 1)} left"


class Bar:
    """Call it with a stage's name, how much of it is done, and its size."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._lock = stream, threading.RLock()
        self._stages: list[_Stage] = []  # each began within the one before
        self._shown: Any = None
        self._line_open = False

    def __call__(self, name: str, done: int, size: int) -> None:
        now, stages = time.monotonic(), self._stages
        place = next((n for n, stage in enumerate(stages) if stage.name == name), len(stages))
        going = place < len(stages) and stages[place].done <= done
        stage = stages[place] if going else _Stage(name, now, ((now, done), (now, done)))
        if now - stage.marks[1][0] > PACE_SECONDS and done > stage.marks[1][1]:
            stage.marks = stage.marks[1], (now, done)
        stage.done, stage.size, stage.told = done, size, now
        stage.outer = stage.passed
        for earlier in stages[:place]:
            earlier.passed = True
        self._stages = stages[:place] + [stage] * (done < size)

    def write(self, stream: TextIO, text: str) -> int:
        with self._lock:
            self.hide()
            self._line_open = not text.endswith("\n") if text else self._line_open
            count = stream.write(text)
            stream.flush()
            return count

    def draw(self) -> None:
        now = time.monotonic()
        going = [stage for stage in self._stages if stage.outer or not stage.passed]
        slow = [stage for stage in going if now - stage.began >= DELAY_SECONDS]
        with self._lock:
            slow = slow or (going if self._shown else [])
            if not slow or self._line_open:
                self.hide()
                return
            stage, shown = slow[-1], self._shown or self._show()
            task = shown.task_ids[0]
            shown.update(task, description=stage.name, completed=stage.done, total=stage.size)
            shown.update(task, left=stage.left(now), visible=True, refresh=True)

    def hide(self) -> None:
        with self._lock:
            if self._shown is not None:
                self._shown.stop()
                self._shown = None

    def _show(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        self._shown = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.completed:,}/{task.total:,}  {task.fields[left]}"),
            console=(console := Console(file=self._stream)),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not console.is_interactive,
        )
        self._shown.start()
        console.show_cursor()  # or a process that is killed leaves the terminal without one
        self._shown.add_task("", total=1, left="", visible=False)
        return self._shown


class Above:
    """A terminal's stream, whose text goes above the bar."""

    def __init__(self, stream: TextIO, bar: Bar) -> None:
        self._stream, self.bar = stream, bar

    def write(self, text: str) -> int:
        return self.bar.write(self._stream, text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def showing() -> Iterator[Bar]:
    """A bar on standard error, which is a terminal."""
    bar, ended = Bar(sys.stderr), threading.Event()

    def keep_drawing() -> None:
        with suppress(OSError):  # the terminal has gone
            while not ended.wait(DRAW_SECONDS):
                bar.draw()

    out: Any = Above(sys.stdout, bar) if sys.stdout.isatty() else sys.stdout
    err: Any = Above(sys.stderr, bar)
    drawing = threading.Thread(target=keep_drawing, daemon=True)
    drawing.start()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield bar
    finally:
        ended.set()
        drawing.join()
        bar.hide()
