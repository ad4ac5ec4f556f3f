"""Laying packed clips end to end in a database, and linking them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.database.graph import Stepped
from motiondb.database.index import index_order
from motiondb.database.lazy import whole_of
from motiondb.database.scaled import Scaled
from motiondb.database.turns import Turns
from motiondb.kernels import Floats, Ints
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size
from motiondb_preprocessing.clips import Target
from motiondb_preprocessing.packing import PLAIN, Packed, layout_of, on_joints
from motiondb_preprocessing.recalling import Earlier
from motiondb_preprocessing.stepped_states import States
from motiondb_preprocessing.transitions import FARTHEST_SIGMAS, estimate_graph
from motiondb_preprocessing.workers import Workers

# New frames join the end of the matching index, and slow its searches, until it grows this much.
REORDERED_GROWTH = 1.1


class Assembly:
    """Each part is copied as it comes, so that no frame is in memory twice."""

    def __init__(self, target: Target, earlier: Database | None, frames: int) -> None:
        """`frames` is about how many there will be."""
        self.target, self.earlier, self.clips = target, earlier, list[Clip]()
        self._room = frames
        self._now = np.full(len(earlier or ()), -1)  # where each frame of the earlier database is
        self._piles: dict[str, tuple[Any, int]] = {}
        self._translations: list[tuple[Floats, Ints]] = []

    def add(self, part: Packed, recipe: str) -> None:
        for clip in part.clips:
            start = self.clips[-1].stop if self.clips else 0
            stop = start + clip.stop - clip.start
            self.clips.append(replace(clip, start=start, stop=stop, recipe=recipe))
            if part.reused:
                self._now[clip.start : clip.stop] = np.arange(start, stop)
        for name, values in part.arrays.items():
            pile, used = self._piles.get(name) or (values[:0], 0)
            if (stop := used + len(values)) > len(pile):  # room that is not used costs no memory
                more = np.empty((max(self._room, 2 * stop), *values.shape[1:]), values.dtype)
                more[:used], pile = pile[:used], more
            pile[used:stop], self._piles[name] = values, (pile, stop)
        self._translations.append((part.translations, part.moving))

    def database(
        self, features: Features, notes: Sequence[str], surveys: Iterable[Any], workers: Workers
    ) -> Database:
        target, skeleton = self.target, self.target.body.skeleton
        lengths = [clip.stop - clip.start for clip in self.clips]
        frames, mirrored = sum(lengths), np.repeat([c.mirrored for c in self.clips], lengths)
        twins = np.arange(frames) + np.repeat(lengths, lengths) * (1 - 2 * mirrored)
        rows = np.cumsum(~mirrored, dtype=np.int32) - 1
        rows[mirrored] = ~rows[twins[mirrored]]
        arrays = {name: self._taken(name) for name in PLAIN}
        arrays["rotations"] = self._turns(rows)
        for name in ("positions", "velocities"):
            arrays[name] = Scaled(self._taken(name), (len(feature_joints(skeleton)), 3))
        arrays["matching"] = Scaled(self._taken("matching"), (features.columns,))
        moving = np.unique(np.concatenate([joints for _, joints in self._translations]))
        parts = [on_joints(*part, moving, target.bones) for part in self._translations]
        arrays["translations"], self._translations = np.concatenate(parts), []
        del parts

        order = self._order(arrays["matching"], features)
        graph = estimate_graph(
            States.of(skeleton, arrays["positions"], arrays["velocities"]),
            np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
            arrays["sound"],
            target.fps,
            body_size(skeleton, target.body),
            anchored=arrays["anchored"],
            earlier=self._known_jumps(),
            twins=twins if target.symmetry else None,
            workers=workers,
        )
        return Database(
            skeleton,
            target.fps,
            tuple(self.clips),
            graph,
            bones=target.bones,
            moving=moving,
            notes=tuple(notes),
            features=features,
            index_order=order,
            surveys=tuple(surveys),
            **arrays,
        )

    def _taken(self, name: str) -> Any:
        pile, used = self._piles.pop(name)
        return pile[:used]

    def _turns(self, rows: Ints) -> Turns:
        layout, every = layout_of(self.target), self._taken("shared")
        turning = layout.shared[(every != every[0]).any(axis=0)[layout.shared]]
        still = np.where(np.isin(np.arange(every.shape[1]), layout.shared), every[0], 0)
        own, shared = self._taken("own"), every.take(turning, axis=1)
        return Turns(layout._replace(shared=turning, still=still), own, shared, rows)

    def _order(self, matching: Scaled, features: Features) -> Ints:
        db, frames = self.earlier, len(matching)
        if db and db.index_order is not None and db.features == features and self._now.min() >= 0:
            sizes = (int(math.log(count, REORDERED_GROWTH)) for count in (len(db), frames))
            if next(sizes) == next(sizes):
                new = np.delete(np.arange(frames), self._now)
                return np.append(self._now[db.index_order], new).astype(np.int32)
        return index_order(Scaled(matching.packed, matching.shape[1:]).whole, features)

    def _known_jumps(self) -> Earlier | None:
        if self.earlier is None or self._now.max() < 0:
            return None
        graph, distances = self.earlier.graph, self.earlier.graph.held("distances")
        if not isinstance(distances, Stepped):
            return None
        steps, reach = whole_of(distances.packed), FARTHEST_SIGMAS * graph.sigma
        return Earlier(graph.starts, graph.targets, steps, distances.step, self._now, reach)
