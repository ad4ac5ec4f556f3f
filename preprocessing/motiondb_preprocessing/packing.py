"""Prepared clips in the form that a database keeps them in."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.feature_set import Features
from motiondb.database.features import matching_columns
from motiondb.database.scaled import pack_scaled
from motiondb.database.turns import Layout, pack_turns
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take
from motiondb_preprocessing.clips import Prepared, Target, prepare
from motiondb_preprocessing.labels import Label
from motiondb_preprocessing.surveys import Failed, Surveyed

PLAIN = ("track", "contacts", "sound", "anchored")
SCALED = ("positions", "velocities", "matching")


@dataclass(frozen=True, eq=False)
class Packed:
    """One source's clip, and then its mirror image if it has one.

    `arrays` are PLAIN, SCALED, and the "own" and "shared" rotations. The last are of all joints.
    If it was `reused`, the clips' ranges are those in the earlier database.
    """

    clips: Sequence[Clip]
    arrays: dict[str, Any]
    moving: Ints
    translations: Floats  # of the `moving` joints
    reused: bool = False


def layout_of(target: Target) -> Layout:
    """With every joint shared that is not its frame's own."""
    skeleton, symmetry = target.body.skeleton, target.symmetry
    parents = skeleton.parents
    joints: Ints = np.arange(len(skeleton))
    partners = joints
    own = np.array(
        [*joints[parents < 0], *ground.above_body(skeleton), ground.body_joint(skeleton)]
    )
    turns: Floats = np.repeat(np.eye(4)[:, None], len(skeleton), axis=1)
    if symmetry:  # it is linear, so the images of the four unit parts are its matrices
        partners = symmetry.partners
        own = np.append(own, partners[own])
        partners = np.where(
            (parents >= 0) & (partners[parents] != parents[partners]), joints, partners
        )
        units = Motion(skeleton, turns, np.zeros((4, len(skeleton), 3)), target.fps)
        turns = symmetry.apply(units).rotations
    own = np.unique(own)
    return Layout(own, np.setdiff1d(joints, own), 0 * joints, partners, turns.transpose(1, 2, 0))


def pack_sources(
    sources: Sequence[tuple[Surveyed, Sequence[Label]]], pickled: bytes, features: Features
) -> list[Packed | Failed]:
    """One task. The Target comes pickled, so that a worker keeps what it has worked out from it."""
    target, layout = _opened(pickled)
    results: list[Packed | Failed] = []
    for one, labels in sources:
        try:
            results.append(_packed(prepare(one.read(), labels, target), target, layout, features))
        except MotiondbError as error:
            results.append(Failed(one.asked.unnamed(error)))
    return results


@lru_cache(maxsize=2)
def _opened(pickled: bytes) -> tuple[Target, Layout]:
    return (target := pickle.loads(pickled)), layout_of(target)


def _packed(
    sides: Sequence[Prepared], target: Target, layout: Layout, features: Features
) -> Packed:
    skeleton, moving = target.body.skeleton, np.unique(np.concatenate([s.moving for s in sides]))
    parts = []
    for side in sides:
        own: dict[str, Any] = dict(side.arrays)
        known, take = (own["positions"], own["velocities"]), partial(take_of, side, target)
        own["matching"] = matching_columns(
            features, skeleton, known, take, own["track"], target.fps
        )
        own |= {name: pack_scaled(own[name]) for name in SCALED}
        own["own"] = pack_turns(own.pop("rotations")[:, layout.own])
        own["translations"] = on_joints(side.translations, side.moving, moving, target.bones)
        parts.append(own)
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    arrays["shared"] = pack_turns(np.asarray(sides[0].arrays["rotations"], np.float32))
    return Packed([side.clip for side in sides], arrays, moving, arrays.pop("translations"))


def take_of(side: Prepared, target: Target) -> Take:
    every, own = np.arange(len(target.bones)), dict[str, Any](side.arrays)
    translations = on_joints(side.translations, side.moving, every, target.bones)
    poses = Motion(target.body.skeleton, own["rotations"], translations, target.fps)
    return Take(poses, own["track"], own["contacts"], side.clip.floor, side.clip.carried)


def on_joints(translations: Floats, joints: Ints, wanted: Ints, bones: Floats) -> Floats:
    """The translations of some joints as those of more, which are still."""
    if len(joints) == len(wanted):
        return translations
    out = np.tile(bones[wanted].astype(np.float32), (len(translations), 1, 1))
    out[:, np.searchsorted(wanted, joints)] = translations
    return out
