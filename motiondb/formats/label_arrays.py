"""A motion's labels as named arrays, and back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.labelling import labelled
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.space import Space


def label_arrays(motion: Motion, space: Space) -> dict[str, Any]:
    """With places in the units and axes of `space`."""
    labels = labelled(motion)
    track = labels.trajectory
    assert track is not None

    def columns(named: Mapping[str, Any], dtype: type) -> Any:
        return np.array([*named.values()], dtype).reshape(len(named), len(motion)).T.copy()

    places = rot.rotate(rot.inverse(space.turn), ground.on_floor(track))
    return {
        "units": np.array(space.unit_name),
        "metres_per_unit": np.array(space.metres),
        "up": np.array(space.up),
        "contact_joints": np.array([*labels.contacts], str),
        "contacts": columns(labels.contacts, np.float32),
        "tag_names": np.array([*labels.tags], str),
        "tags": columns(labels.tags, bool),
        "trajectory": places / space.metres,
        "facing": np.degrees(track[:, 2]),
        "in_place": np.array(labels.in_place),
        "seam_mask": labels.seam,
        "clip_names": np.array(labels.clips, str),
        "source_clip": labels.source_clip,
        "source_frame": labels.source_frame,
        "mirrored": labels.mirrored,
    }


def read_label_arrays(arrays: Mapping[str, Any], motion: Motion) -> Labels | None:
    """The labels that still fit the poses. A trajectory that they show is found again."""
    kinds = {"source_clip": "i", "source_frame": "f", "mirrored": "b", "seam_mask": "b"}
    tables = {"tags": ("tag_names", "b"), "contacts": ("contact_joints", "f")}
    try:
        clips = tuple(map(str, arrays["clip_names"]))
        clip, frame, mirrored, seam = own = [arrays[name] for name in kinds]
        named = {
            name: dict(zip(map(str, arrays[names]), arrays[name].T, strict=True))
            for name, (names, _) in tables.items()
        }
        wanted = [*zip(own, kinds.values(), strict=True)]
        wanted += [
            (one, kind) for name, (_, kind) in tables.items() for one in named[name].values()
        ]
        fitting = all(
            one.shape == (len(motion),) and one.dtype.kind == kind and np.isfinite(one).all()
            for one, kind in wanted
        )
    except (KeyError, TypeError, ValueError):
        return None
    if not fitting or not 0 <= clip.min() <= clip.max() < len(clips):
        return None
    contacts = {j: own for j, own in named["contacts"].items() if j in motion.skeleton.names}
    labels = Labels(clips, clip, frame, mirrored, seam, named["tags"], contacts)
    track = _removed_travel(arrays, motion)
    return labels if track is None else replace(labels, trajectory=track, in_place=True)


def _removed_travel(arrays: Mapping[str, Any], motion: Motion) -> Floats | None:
    flag, places, facings = (
        arrays.get(name, np.zeros(0)) for name in ("in_place", "trajectory", "facing")
    )
    shapes = flag.shape, places.shape, facings.shape
    if shapes != ((), (len(motion), 3), (len(motion),)) or {
        places.dtype.kind,
        facings.dtype.kind,
    } != {"f"}:
        return None
    if (
        flag.dtype.kind != "b"
        or not flag
        or not all((np.abs(one) < 1e9).all() for one in (places, facings))
    ):
        return None
    space = motion.skeleton.space
    return np.column_stack(
        [rot.rotate(space.turn, places * space.metres)[:, ::2], np.radians(facings)]
    )
