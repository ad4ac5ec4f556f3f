"""Schedule: when each action of a script begins and ends.

An action's length is known only when it begins, since a walk's depends on where its walker then is.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from motiondb.errors import MotiondbError, suggestion, warn
from motiondb.stage.script.elements import Element
from motiondb.stage.script.script import Script, plain_word, word_wanted
from motiondb.stage.script.vocabulary import BLOCKS

_Then = Callable[[float], None]
_Moment = tuple[str, tuple[str, int] | None]  # an id, and one of its words or else its end


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened on a stage, at its `time` in seconds.

    `kind` is started, word, finished or failed. It is of the whole `script` if there is no
    `action`, which is an element's name and comes with its `id`, `who` and `line`. A start has the
    `seconds` that the action should last, and the end of one that was cut short is `interrupted`,
    with the `seconds` until a walker stands. `text` is a word, why it failed, or the action's
    speech, gesture or emotion.
    """

    kind: str
    time: float
    script: str
    action: str | None = None
    id: str | None = None
    who: str | None = None
    line: int | None = None
    text: str | None = None
    seconds: float | None = None
    interrupted: bool = False


@dataclass(frozen=True)
class Doing:
    """An action that has begun. `words` have their seconds from then.

    `stop` is called if its script is cut short, and may give the seconds that stopping takes.
    `over` is called however it ends. It takes the place of any other action of the same `channel`,
    as a second walk does a first.
    """

    seconds: float = 0.0
    words: Sequence[tuple[float, str]] = ()
    stop: Callable[[float], float | None] = lambda _: None
    over: Callable[[], None] = lambda: None
    channel: tuple[str, str] | None = None
    text: str | None = None
    who: str | None = None


class Schedule:
    """Of any number of scripts at once. `begin` starts an action at a time."""

    def __init__(self, begin: Callable[[Element, Script, float], Doing]) -> None:
        self.begin, self.events = begin, list[Event]()
        self.running: dict[str, _Run] = {}
        self.queued: dict[str, Script] = {}
        self._due: list[tuple[float, int, _Run, _Then]] = []
        self._order = count()

    def start(self, script: Script, name: str, time: float) -> None:
        self.running[name] = run = _Run(self, script, name)
        self.at(time, run, run.open)

    def queue(self, script: Script, name: str, time: float) -> None:
        self.queued[name] = script
        self._next(time)

    def interrupt(self, name: str | None, time: float) -> None:
        """One script, or all."""
        for own in [own for own in self.queued if name in (None, own)]:
            del self.queued[own]
            self.events.append(Event(kind="finished", time=time, script=own, interrupted=True))
        for run in [run for run in self.running.values() if name in (None, run.name)]:
            self._abandon(run, time, None)

    def until(self, time: float) -> list[Event]:
        """Does all that is due by then, and gives the events since the last call."""
        while self._due and self._due[0][0] <= time + 1e-9:
            due, _, run, then = heapq.heappop(self._due)
            try:
                if self.running.get(run.name) is run:
                    then(due)
            except MotiondbError as error:
                self._abandon(run, due, str(error))
        events, self.events = self.events, []
        return events

    def at(self, time: float, run: _Run, then: _Then) -> None:
        heapq.heappush(self._due, (time, next(self._order), run, then))

    def close(self, run: _Run, event: Event) -> None:
        del self.running[run.name]
        self.events.append(event)
        self._next(event.time)

    def _next(self, time: float) -> None:
        if self.queued and not self.running:
            name = next(iter(self.queued))
            self.start(self.queued.pop(name), name, time)

    def _abandon(self, run: _Run, time: float, failure: str | None) -> None:
        for action, doing in list(run.doing.items()):
            seconds = doing.stop(time)
            doing.over()
            run.tell("finished", action, time, interrupted=True, seconds=seconds)
        kind, cut = ("finished", True) if failure is None else ("failed", False)
        self.close(run, Event(kind=kind, time=time, script=run.name, text=failure, interrupted=cut))


class _Run:
    """One playing of a script."""

    def __init__(self, schedule: Schedule, script: Script, name: str) -> None:
        self.name, self._schedule, self._script = name, schedule, script
        self.doing: dict[Element, Doing] = {}
        self._afterwards: dict[Element, _Then] = {}
        self._past: set[_Moment] = set()
        self._waiting: dict[_Moment, list[_Then]] = defaultdict(list)
        self._awaited: dict[str, list[Element]] = defaultdict(list)
        for action in script.body.every():
            if action["word"] is not None:
                self._awaited[action["after"]].append(action)

    def open(self, time: float) -> None:
        def close(end: float) -> None:
            self._schedule.close(self, Event(kind="finished", time=end, script=self.name))

        self._schedule.events.append(Event(kind="started", time=time, script=self.name))
        self._reach(self._script.body, close, time)

    def tell(self, kind: str, action: Element, time: float, **more: Any) -> None:
        doing = self.doing.get(action, Doing())
        more = {"who": doing.who, "text": doing.text, **more}
        more |= {"action": action.tag, "id": action["id"], "line": action.line}
        self._schedule.events.append(Event(kind=kind, time=time, script=self.name, **more))

    def _reach(self, action: Element, afterwards: _Then, time: float) -> None:
        def go(now: float) -> None:
            self._schedule.at(now + action.get("offset", 0.0), self, partial(self._begin, action))

        self._afterwards[action] = afterwards
        moment = action["after"], action["word"] and word_wanted(action["word"])
        if action["word"] and (action["after"], None) in self._past:
            cause = f"is reached only when '{action['after']}' is over, too late for its word."
            warn(f"<{action.tag}> {cause} Put both in a <par>.", action.file, action.line)
        if action["after"] is None or moment in self._past:
            go(time)
        else:
            self._waiting[moment].append(go)

    def _begin(self, action: Element, time: float) -> None:
        if action.tag not in BLOCKS:
            self._do(action, time)
            return
        end = partial(self._end, action)
        if action["id"] is not None:
            self.tell("started", action, time)
        if action.tag == "seq" or not action.children:
            self._in_turn(iter(action.children), end, time)
            return
        left = count(len(action.children) - 1, -1)
        for child in action.children:
            self._reach(child, lambda now: None if next(left) else end(now), time)

    def _in_turn(self, children: Iterator[Element], end: _Then, time: float) -> None:
        if (child := next(children, None)) is None:
            end(time)
        else:
            self._reach(child, partial(self._in_turn, children, end), time)

    def _do(self, action: Element, time: float) -> None:
        schedule = self._schedule
        with action.blamed():
            doing = schedule.begin(action, self._script, time)
        for run in list(schedule.running.values()) if doing.channel else ():
            for other in [one for one, own in run.doing.items() if own.channel == doing.channel]:
                run._finish(other, time, interrupted=True)
        self.doing[action] = doing
        self.tell("started", action, time, seconds=doing.seconds)
        said = Counter[str]()
        for since, word in doing.words:
            said[plain := plain_word(word)] += 1
            schedule.at(time + since, self, partial(self._word, action, word, said[plain]))
        for waiter in self._awaited.get(action["id"], ()):
            _require_word(waiter, [word for _, word in doing.words])
        schedule.at(time + doing.seconds, self, partial(self._finish, action))

    def _word(self, action: Element, word: str, number: int, time: float) -> None:
        if action in self.doing:
            self.tell("word", action, time, text=word)
            self._happen((action["id"], (plain_word(word), number)), time)

    def _finish(self, action: Element, time: float, *, interrupted: bool = False) -> None:
        if action in self.doing:
            self.tell("finished", action, time, interrupted=interrupted)
            self.doing.pop(action).over()
            for waiter in self._awaited.get(action["id"], ()):  # for words that will not come now
                self._happen((action["id"], word_wanted(waiter["word"])), time)
            self._end(action, time)

    def _end(self, action: Element, time: float) -> None:
        if action.tag in BLOCKS and action["id"] is not None:
            self.tell("finished", action, time)
        self._happen((action["id"], None), time)
        self._afterwards.pop(action)(time)

    def _happen(self, moment: _Moment, time: float) -> None:
        self._past.add(moment)
        for go in self._waiting.pop(moment, ()):
            go(time)


def _require_word(waiter: Element, words: Sequence[str]) -> None:
    word, number = word_wanted(waiter["word"])
    if (said := [plain_word(one) for one in words].count(word)) < number:
        remedy = f"It has only {said}." if said else suggestion(word, words)
        cause = f"waits for '{waiter['word']}', which '{waiter['after']}' does not say."
        raise waiter.error(f"{cause} {remedy}")
