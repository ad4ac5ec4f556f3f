"""For each frame, the frames elsewhere that are most like it.

A few frames a second look for guesses among key frames, in fewer dimensions. Each guess slides to
an exact local minimum, and is followed from frame to frame. A mirror image takes its original's.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from motiondb import progress
from motiondb.kernels import Bools, Floats, Ints, dense, kernel
from motiondb.motion import signals
from motiondb_preprocessing import cells
from motiondb_preprocessing.recalling import Earlier, recalled
from motiondb_preprocessing.sliding import NONE, Frames, Lists, improve, squared
from motiondb_preprocessing.stepped_states import States
from motiondb_preprocessing.workers import Shared, Workers

NEIGHBOURS = 24
OWN_SECONDS = 0.5  # a frame's own clip is no neighbour within this time, so no loop is shorter
APART_SECONDS = 0.15  # two neighbours in one clip are at least this far apart

# These trade time for the share of the exact neighbours that are found.
ASKED_SECONDS = 0.05  # between the frames that search
KEY_SECONDS, KEY_METRES = (0.05, 0.1), 0.04  # between keys: the least and most; else this far
GUESSES, FOLLOWED, PROBES = 192, 40, 24
CELLS_BY_ROOT = 2.0  # times the square root of the number of keys
FLAT_PAIRS = 4e8  # with fewer searches times keys, comparing them all is quicker than sorting them

SHARD_FRAMES = 2**12  # fixed, so that the number of workers changes nothing
STEP_METRES = 1.25e-4  # of a state's numbers, for an adult


class Found(NamedTuple):
    lists: Lists  # (frames, NEIGHBOURS)
    step: float  # the metres that a distance of 1 stands for


class Shard(NamedTuple):
    """Frames with `known` lists meet only new keys. Others serve their mirror images too."""

    frames: Ints
    known: Lists | None = None
    reach: int = 0  # the distance beyond which a known list that is not full wants no more


def find_neighbours(
    states: States,
    clips: Ints,
    enterable: Bools,
    fps: float,
    size: float = 1.0,
    *,
    twins: Ints | None = None,
    earlier: Earlier | None = None,
    workers: Workers | None = None,
) -> Found:
    """`size` is the body's, and `twins` is each frame's mirror image, if all have one.

    A frame that an `earlier` build had, and whose neighbours are all still there, is compared only
    with the frames that are new.
    """
    workers, count = workers or Workers(), len(clips)
    progress.tell("Linking", 0, count)
    whole, step = states.in_steps(STEP_METRES * size)
    edges = np.append(True, (clips[1:] != clips[:-1]) | ~enterable[:-1])
    own, apart, asked, least, most = (
        max(1, round(fps * seconds))
        for seconds in (OWN_SECONDS, APART_SECONDS, ASKED_SECONDS, *KEY_SECONDS)
    )
    stretches = dense(np.where(enterable, np.cumsum(edges), -1), np.int32)
    known = Frames(whole, dense(clips, np.int32), stretches, dense([own, apart, asked], np.int64))
    keys = _thinned(whole, stretches, least, most, int((KEY_METRES * size / step) ** 2))
    lists, new, stale = Lists.empty(count, NEIGHBOURS), *np.ones((2, count), bool)
    if earlier is not None:
        new, stale = recalled(earlier, step, known, lists)
    if twins is not None:
        stale = stale | stale[twins]
    if not len(keys):
        return Found(lists, step)
    common = {**known._asdict(), **_axes(whole, keys), "twins": [] if twins is None else twins}
    searching = stale if twins is None else stale & (twins > np.arange(count))
    for rows, among, old in ((searching, keys, False), (~stale, keys[new[keys]], True)):
        if len(frames := np.flatnonzero(rows)) and len(among):
            flat = len(frames) / asked * len(among) < FLAT_PAIRS
            parts = 1 if flat else round(CELLS_BY_ROOT * len(among) ** 0.5)
            index = cells.sorted_into(_projected(common, among), among, parts)._asdict()
            with workers.sharing(common | index | {"followed": new | (not old)}) as shared:
                reach = round(earlier.reach / step) if earlier and old else 0
                shards = _shards(frames, lists if old else None, reach)
                done = workers.each("Linking", neighbours_of, shards, len(frames), shared)
                for own_rows, found in done:
                    lists.targets[own_rows], lists.distances[own_rows] = found
    return Found(lists, step)


def _shards(frames: Ints, known: Lists | None, reach: int) -> Iterator[tuple[Shard, int]]:
    for at in range(0, len(frames), SHARD_FRAMES):
        own = frames[at : at + SHARD_FRAMES]
        yield Shard(own, known and known.of(own), reach), len(own)


def neighbours_of(shard: Shard, shared: Shared) -> tuple[Ints, Lists]:
    """One task: the frames whose lists may have changed, and those lists."""
    arrays, frames = shared.arrays(), shard.frames
    known, index = (kind._make(arrays[name] for name in kind._fields) for kind in _KINDS)
    stride, followed = int(known.spans[2]) * (2 if shard.known else 1), arrays["followed"]
    breaks = (np.diff(frames) != 1) | (np.diff(known.clips[frames]) != 0)
    firsts = np.maximum.accumulate(np.append(True, breaks) * np.arange(len(frames)))
    asked = ((np.arange(len(frames)) - firsts) % stride == 0) | np.append(breaks, True)
    points = _projected(arrays, frames[asked])
    if shard.known:
        # A key lies beside the nearest frame of its clip, and so is a little farther.
        farthest = shard.known.distances[asked, -1].astype(np.int64)
        bars = 2 * np.where(farthest == NONE, shard.reach, farthest) ** 2
        guesses, hopeful = cells.nearest(index, points, NEIGHBOURS, PROBES, bars), asked.copy()
        hopeful[asked] = guesses[:, 0] >= 0
        rows = np.flatnonzero(signals.widened(hopeful, stride))
        lists = shard.known.of(rows)
        improve(lists, known, frames[rows], hopeful[rows], guesses[guesses[:, 0] >= 0], followed)
        return frames[rows], lists
    lists = Lists.empty(len(frames), FOLLOWED)
    improve(lists, known, frames, asked, cells.nearest(index, points, GUESSES, PROBES), followed)
    if len(twins := arrays["twins"]):
        images = Lists.empty(len(frames), FOLLOWED)
        guesses = np.where(lists.targets < 0, -1, twins[lists.targets])
        improve(images, known, twins[frames], np.ones(len(frames), bool), guesses, followed)
        frames = np.append(frames, twins[frames])
        lists = Lists(*map(np.vstack, zip(lists, images, strict=True)))
    return frames, Lists(*(part[:, :NEIGHBOURS] for part in lists))


_KINDS: tuple[Any, Any] = Frames, cells.Cells


def _axes(states: Ints, keys: Ints) -> dict[str, Floats]:
    """The centre and principal axes, rounded so that sums along them are exact in any order."""
    sample = states[keys[:: -(-len(keys) // 5_000)]].astype(float)
    centre = np.rint(sample.mean(axis=0))
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -cells.DIMENSIONS :]
    # In 512ths, a sum that stays under 2**15 fills the 24 bits of a float32 and no more.
    return {
        "centre": centre.astype(np.float32),
        "axes": np.rint(axes * 512).astype(np.float32) / 512,
    }


def _projected(arrays: dict[str, Any], frames: Ints) -> Ints:
    out = np.empty((len(frames), cells.DIMENSIONS), np.int16)
    for at in range(0, len(frames), 2**10):
        own = arrays["states"][frames[at : at + 2**10]] - arrays["centre"]
        out[at : at + 2**10] = np.rint(own @ arrays["axes"])
    return out


@kernel
def _thinned(states: Ints, stretches: Ints, least: int, most: int, square: int) -> Ints:
    keys, count = np.empty(len(states), np.int64), 0
    for frame in range(len(states)):
        last = keys[count - 1] if count else -1
        if stretches[frame] >= 0 and (
            last < 0
            or stretches[last] != stretches[frame]
            or frame - last >= most
            or (frame - last >= least and squared(states, frame, last) > square)
        ):
            keys[count] = frame
            count += 1
    return keys[:count]
