"""How the CMU set names, lays out and describes its trials."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from motiondb.errors import MotiondbError
from motiondb.files import decoded, narrowed

INDEX = "cmu-mocap-index-text.txt"
LAST_SUBJECT = 144
LAST_TRIAL = 99  # the longest subject has 96

_SUBJECTS = re.compile(r"([0-9]{1,6})(?:-([0-9]{1,6}))?")
_TRIALS = re.compile(r"([0-9]{1,6})_([0-9]{1,3})(?:\.bvh|-(?:\1_)?([0-9]{1,3}))?")
_ENTRY = re.compile(r"^([0-9]{2,3})_([0-9]{2,3})(?:[ \t]+(.*))?$", re.MULTILINE)
_ASIDE = re.compile(r"\([^()]*\)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GAITS = {"idle", "walk", "run"}
_PLAIN = {
    form: word
    for word, doubled in (("walk", "walk"), ("run", "runn"), ("jump", "jump"), ("turn", "turn"))
    for form in (f"{word}s", f"{doubled}ing")
}
_FILLERS = {
    *("an", "and", "as", "at", "by", "for", "from", "in", "into", "not", "of", "on", "or", "the"),
    *("then", "to", "with", "degree", "degrees", "lb", "lbs"),
    *("unknown", "clean", "cleaned", "grs", "amc"),  # the lab's notes to itself
}


class Trial(NamedTuple):
    subject: int
    number: int

    @property
    def stem(self) -> str:
        return f"{self.subject:02}_{self.number:02}"

    @property
    def name(self) -> str:
        return f"{self.stem}.bvh"

    @property
    def path(self) -> str:
        """Below a mirror's address. It is made of numbers alone, never of a server's words."""
        return f"data/{self.subject:03}/{self.name}"


NO_TRIAL = Trial(0, 0)  # which no mirror has


def chosen_subjects(given: str | int | Iterable[int]) -> dict[int, bool]:
    """The subjects in text like "16,5-9", and whether each was named and not just in a range."""
    subjects: dict[int, bool] = {}
    for item in _items(given):
        found = _SUBJECTS.fullmatch(item)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= LAST_SUBJECT:
            remedy = f"Give numbers from 1 to {LAST_SUBJECT}, like 16,14 or 5-9."
            if _TRIALS.fullmatch(item):
                remedy = "Give single trials with --trials."
            raise MotiondbError(f"'{item[:40]}' is no subject. {remedy}")
        for subject in range(first, last + 1):
            subjects[subject] = subjects.get(subject, False) or first == last
    return subjects


def chosen_trials(given: str | Iterable[str]) -> set[Trial]:
    """The trials in text like "16_11,14_01-03"."""
    trials: set[Trial] = set()
    for item in _items(given):
        found = _TRIALS.fullmatch(item)
        subject, first, last = map(int, found.groups(found[2])) if found else (0, 0, 0)
        if not (1 <= subject <= LAST_SUBJECT and 1 <= first <= last):
            remedy = "Give SUBJECT_TRIAL, like 16_11 or 16_11-20."
            raise MotiondbError(f"'{item[:40]}' is no trial. {remedy}")
        trials |= {Trial(subject, number) for number in range(first, last + 1)}
    return trials


def _items(given: str | int | Iterable[object]) -> Iterator[str]:
    for text in [given] if isinstance(given, str | int) else given:
        yield from re.sub(r" ?[-\u2013] ?", "-", str(text)).replace(",", " ").split()


def read_index(data: bytes) -> dict[Trial, str]:
    """Each listed trial's description."""
    entries = _ENTRY.findall(decoded(narrowed(data)))
    return {Trial(int(subject), int(number)): text.strip() for subject, number, text in entries}


def tags(description: str) -> list[str]:
    """The telling words of a description."""
    text = _HUMP.sub(" ", _ASIDE.sub(" ", description)).lower()
    words = dict.fromkeys(_PLAIN.get(word, word) for word in re.findall("[a-z]{2,}", text))
    # A gait in a label covers the whole clip. In a medley the build finds it frame by frame.
    medley = len(_GAITS & words.keys()) > 1 or len(re.findall("[,;]", text)) > 1
    return [word for word in words if word not in _FILLERS and not (medley and word in _GAITS)]
