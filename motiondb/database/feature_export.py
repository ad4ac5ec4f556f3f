"""The matching features in a file, for a runtime in another language. See docs/search.md."""

from __future__ import annotations

import json
from typing import Any, TextIO

import numpy as np

from motiondb.database.database import Database
from motiondb.database.feature_set import GROUPS
from motiondb.database.index import sample_queries
from motiondb.files import PathLike, check_output, replacing

FORMAT, VERSION = "motiondb features", 1
FEATURE_SUFFIXES = (".json", ".npz")
SAMPLES, ANSWERS = 32, 5


def write_features(db: Database, path: PathLike) -> None:
    """As .json or .npz, with the same names in both."""
    suffix, content = check_output(path, FEATURE_SUFFIXES), _content(db)
    with replacing(path) as draft:
        if suffix == ".npz":
            with draft.open("wb") as stream:
                np.savez(stream, allow_pickle=False, **content)
        else:
            with draft.open("w", encoding="utf-8", newline="") as text:
                _write_json(content, text)


def _content(db: Database) -> dict[str, Any]:
    index, selection = db.index, db.select()
    queries = sample_queries(index, SAMPLES)
    frames, costs = selection.search(queries, min(ANSWERS, int(selection.allowed.sum())))
    tags = [(tag, c.start + start, c.start + stop) for c in db.clips for tag, start, stop in c.tags]
    return {
        "format": FORMAT,
        "version": VERSION,
        "fps": db.fps,
        "joints": [db.skeleton.names[joint] for joint in db.features.joints_of(db.skeleton)],
        "times": db.features.times,
        "columns": db.features.column_names(db.skeleton),
        "groups": GROUPS,
        "group_columns": [(own.start, own.stop) for own in index.groups.values()],
        "scales": [index.scales[name] for name in GROUPS],
        "weights": [index.weights[name] for name in GROUPS],
        "clip_sources": [clip.source for clip in db.clips],
        "clip_mirrored": [clip.mirrored for clip in db.clips],
        "clip_frames": [(clip.start, clip.stop) for clip in db.clips],
        "clip_first_seconds": [clip.first_second for clip in db.clips],
        "tags": np.array([tag for tag, *_ in tags], str),
        "tag_frames": np.array([ends for _, *ends in tags], int).reshape(-1, 2),
        "queries": queries,
        "answer_frames": frames,
        "answer_costs": costs,
        "allowed": selection.allowed,
        "features": db.matching,
    }


def _write_json(content: dict[str, Any], text: TextIO) -> None:
    """A row at a time, since a large table as Python's lists would fill the memory."""
    for number, (name, value) in enumerate(content.items()):
        text.write(f'{"," if number else "{"}\n"{name}": ')
        if (table := np.asarray(value)).ndim < 2 or not len(table):
            text.write(json.dumps(table.tolist()))
            continue
        for at, row in enumerate(table):
            text.write(f"{',' if at else '['}\n  {json.dumps(row.tolist())}")
        text.write("\n]")
    text.write("\n}\n")
