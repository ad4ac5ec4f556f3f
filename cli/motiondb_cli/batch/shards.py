"""Splitting jobs among machines, each of which works out the same split by itself."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from motiondb.errors import MotiondbError, warn
from motiondb_cli.batch.job import Job

MOST_SHARDS = 100_000
_EVEN = 1.1  # of an even share: a shard's size, up to which no job is worth sharing
_FEW_FOLLOWERS = 3  # a motion with its picture, plot and curves is still a chain


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    count: int

    @classmethod
    def parse(cls, text: str) -> Shard:
        parts = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text, re.ASCII)
        if not parts or not 1 <= int(parts[2]) <= MOST_SHARDS:
            remedy = f"That is no shard. Write I/N, like 1/8, with N up to {MOST_SHARDS:,}."
        elif not 1 <= int(parts[1]) <= int(parts[2]):
            remedy = f"Shards count from 1. Give one from 1/{parts[2]} to {parts[2]}/{parts[2]}."
        else:
            return cls(int(parts[1]), int(parts[2]))
        raise MotiondbError(f"--shard is '{text[:40]}'. {remedy}")

    @property
    def name(self) -> str:
        return f"{self.number:0{len(str(self.count))}}-of-{self.count}"


@dataclass(frozen=True)
class Share:
    own: Sequence[Job]  # no other shard lists these
    borrowed: Sequence[Job] = ()  # another shard lists these, but this one needs them too
    shared: frozenset[int] = frozenset()  # the numbers of the jobs that several shards may need


def share_of(jobs: Sequence[Job], shard: Shard) -> Share:
    """Jobs that wait for each other stay together, but for those that too many wait for."""
    followers = Counter(number for job in jobs for number in job.after)
    hubs = {
        number: count
        for number, count in followers.items()
        if count > (1 if jobs[number - 1].command == "build" else _FEW_FOLLOWERS)
    }
    even = len(jobs) / shard.count
    best = _Split(jobs, set(), shard.count)
    for bits in sorted({count.bit_length() for count in hubs.values()}, reverse=True):
        if best.largest <= _EVEN * even:
            break
        shared = _needed(jobs, (n for n, count in hubs.items() if count.bit_length() >= bits))
        best = min(best, _Split(jobs, shared, shard.count), key=lambda split: split.largest)
    if len(best.longest) > max(2 * even, 10):
        knot = max(best.longest, key=lambda number: len(jobs[number - 1].after))
        cause = f"{jobs[knot - 1].title} keeps {len(best.longest):,} jobs on one shard."
        warn(f"{cause} To spread them, move it to a jobs file that is run afterwards.")
    before = set().union(*best.parts[: shard.number - 1])
    numbers = sorted(best.parts[shard.number - 1])
    return Share(
        [jobs[number - 1] for number in numbers if number not in before],
        [jobs[number - 1] for number in numbers if number in before],
        frozenset(best.shared),
    )


class _Split:
    def __init__(self, jobs: Sequence[Job], shared: set[int], count: int) -> None:
        chains = sorted(_chains(jobs, shared), key=len, reverse=True)
        dealt: list[list[int]] = [[] for _ in range(count)]
        loads = [(0, place) for place in range(count)]
        for chain in chains:  # in turn, so that each shard gets some of every part of a sweep
            load, place = loads[0]
            dealt[place] += chain
            heapq.heapreplace(loads, (load + len(chain), place))
        self.parts = [_needed(jobs, numbers) for numbers in dealt]
        # Only jobs that wait for each other can be needed by no chain.
        self.parts[0] |= _needed(jobs, shared.difference(*self.parts))
        self.shared, self.longest = shared, chains[0] if chains else []
        self.largest = max(map(len, self.parts))


def _chains(jobs: Sequence[Job], shared: set[int]) -> list[list[int]]:
    """The groups of jobs that wait for one another, if those in `shared` are left out."""
    leaders = list(range(len(jobs) + 1))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    rest = [job for job in jobs if job.number not in shared]
    for job in rest:
        for number in job.after:
            if number not in shared:
                leaders[leader(number)] = leader(job.number)
    chains: dict[int, list[int]] = {}
    for job in rest:
        chains.setdefault(leader(job.number), []).append(job.number)
    return list(chains.values())


def _needed(jobs: Sequence[Job], numbers: Iterable[int]) -> set[int]:
    """These jobs, and all that must be done before them."""
    found = set(numbers)
    pending = list(found)
    while pending:
        for number in jobs[pending.pop() - 1].after:
            if number not in found:
                found.add(number)
                pending.append(number)
    return found
