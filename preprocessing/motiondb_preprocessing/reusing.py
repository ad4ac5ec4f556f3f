"""The clips of an earlier database, as if they had just been packed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.database.features import matching_columns
from motiondb.database.scaled import Scaled, pack_scaled
from motiondb.database.turns import Turns
from motiondb.kernels import Ints
from motiondb_preprocessing.packing import PLAIN, SCALED, Packed


def is_packed(db: Database) -> bool:
    kinds = {"rotations": Turns} | dict.fromkeys(SCALED, Scaled)
    return all(isinstance(db.held(name), kind) for name, kind in kinds.items())


def reused(db: Database, clips: Sequence[Clip], features: Features) -> Packed:
    """The clips of one source from a database that `is_packed`."""
    frames, turns = slice(clips[0].start, clips[-1].stop), db.held("rotations")
    arrays = {name: db.read(name, frames) for name in PLAIN}
    arrays |= {name: db.held(name).packed[frames] for name in SCALED}
    if features != db.features and replace(features, weights=db.features.weights) != db.features:
        arrays["matching"] = np.vstack([_matching(db, clip, features) for clip in clips])
    rows = turns.rows[clips[0].start : clips[0].stop]
    arrays["own"], arrays["shared"] = turns.own[frames], np.tile(turns.layout.still, (len(rows), 1))
    arrays["shared"][:, turns.layout.shared] = turns.shared[rows[0] : rows[0] + len(rows)]
    translations = db.read("translations", frames)
    kept = (translations != db.bones[db.moving].astype(np.float32)).any(axis=0).any(axis=1)
    return Packed(clips, arrays, db.moving[kept], translations[:, kept], reused=True)


def _matching(db: Database, clip: Clip, features: Features) -> Ints:
    own, take = slice(clip.start, clip.stop), partial(db.take, clip.start, clip.stop)
    known = db.read("positions", own), db.read("velocities", own)
    return pack_scaled(matching_columns(features, db.skeleton, known, take, db.track[own], db.fps))
