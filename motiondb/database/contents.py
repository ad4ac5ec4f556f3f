"""A database as named arrays and JSON, and back. An array is stored packed if it is held so."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.database.graph import Graph, Likelihoods, Stepped
from motiondb.database.lazy import whole_of
from motiondb.database.mapped import Listed, Mapped
from motiondb.database.scaled import Scaled
from motiondb.database.turns import Layout, Turns
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space

_ARRAYS = {
    "frames": {
        **dict.fromkeys(("rotations", "translations", "contacts"), "<f4"),
        "track": "<f8",
        "sound": "?",
        "anchored": "?",
    },
    "features": dict.fromkeys(("positions", "velocities", "matching"), "<f4"),
    "graph": {
        "starts": "<i8",
        **dict.fromkeys(("targets", "limits", "components"), "<i4"),
        "distances": "<f4",
        "log_probabilities": "<f4",
        "dead_ends": "?",
    },
}
_TURNS = {"own": "<i8", "shared": "<i8", "rows": "<i4"}
_SKELETON = ("names", "channels", "end_sites", "feet", "holds", "follow", "floor")


def contents_of(db: Database) -> dict[str, Any]:
    """C-ordered arrays by their names in the file."""
    skeleton, packed = db.skeleton, dict[str, Any]()
    order = db.index.order if db.index_order is None else db.index_order
    arrays: dict[str, tuple[Any, str]] = {"index/order": (order, "<i4")}
    if db.graph.hubs is not None:
        arrays["graph/hubs"] = db.graph.hubs, "?"
    for group, types in _ARRAYS.items():
        for name, dtype in types.items():
            held, key = (db.graph if group == "graph" else db).held(name), f"{group}/{name}"
            if isinstance(held, Turns):
                packed[key] = {own: part.tolist() for own, part in held.layout._asdict().items()}
                arrays |= {f"{key}/{own}": (getattr(held, own), _TURNS[own]) for own in _TURNS}
            elif isinstance(held, Scaled):
                packed[key], arrays[key] = {"row_shape": held.shape[1:]}, (held.packed, "<i2")
            elif isinstance(held, Stepped):
                packed[key], arrays[key] = {"step": held.step}, (held.packed, "<u2")
            elif isinstance(held, Likelihoods) and isinstance(db.graph.held("distances"), Stepped):
                packed[key] = {"sigma": held.sigma, "jump_weight": held.jump_weight}
            else:
                arrays[key] = held, dtype
    facts = {
        "skeleton": {
            **{name: getattr(skeleton, name) for name in _SKELETON},
            **{name: getattr(skeleton, name).tolist() for name in ("parents", "offsets")},
            "roles": dict(skeleton.roles),
            "space": asdict(skeleton.space),
        },
        **{name: getattr(db, name) for name in ("fps", "notes")},
        **{name: getattr(db, name).tolist() for name in ("bones", "moving")},
        **{name: getattr(db.graph, name) for name in ("segment_frames", "sigma")},
        "counts": {"clips": len(db.clips), "sources": len(db.surveys)},
        "index": asdict(db.features),
        "packed": packed,
        "hubs": "graph/hubs" in arrays,
    }
    texts = {"facts": facts, "clips": list(map(vars, db.clips)), "sources": db.surveys}
    return {
        name: np.frombuffer(json.dumps(text, separators=(",", ":")).encode(), np.uint8)
        for name, text in texts.items()
    } | {name: np.ascontiguousarray(whole_of(one), dtype) for name, (one, dtype) in arrays.items()}


def database_of(facts: Any, array: Callable[[str, str], Mapped], path: Path) -> Database:
    """`array` gives the one with a name, which must be of that type."""
    held: dict[str, dict[str, Any]] = {group: {} for group in _ARRAYS}
    for group, types in _ARRAYS.items():
        for name, dtype in types.items():
            how, own = facts.get("packed", {}).get(key := f"{group}/{name}"), held[group]
            if how is None:
                own[name] = array(key, dtype)
            elif name == "rotations":
                parts = (array(f"{key}/{part}", kind) for part, kind in _TURNS.items())
                own[name] = Turns(Layout(**how), *parts)
            elif name == "distances":
                own[name] = Stepped(array(key, "<u2"), **how)
            elif name == "log_probabilities":
                own[name] = Likelihoods(own["starts"], own["targets"], own["distances"], **how)
            else:
                own[name] = Scaled(array(key, "<i2"), tuple(how["row_shape"]))
    if facts.get("hubs"):
        held["graph"]["hubs"] = array("graph/hubs", "?")
    skeleton = {name: _tuples(value) for name, value in facts["skeleton"].items()}
    skeleton["space"] = Space(**skeleton["space"])
    more: dict[str, Any] = {}
    if "index" in facts:  # a file from before there was one gets its index on first use
        more["features"] = Features(**facts["index"])
        more["index_order"] = array("index/order", "<i4")
    if "clips" in facts:  # version 1
        more["clips"] = tuple(map(_clip, facts["clips"]))
    else:
        more["clips"] = Listed(array("clips", "u1"), facts["counts"]["clips"], _clip)
        more["surveys"] = Listed(array("sources", "u1"), facts["counts"]["sources"], dict)
    return Database(
        Skeleton(**skeleton),
        facts["fps"],
        graph=Graph(
            **held["graph"], segment_frames=int(facts["segment_frames"]), sigma=facts["sigma"]
        ),
        bones=np.array(facts["bones"]),
        moving=np.array(facts["moving"], int),
        notes=tuple(facts["notes"]),
        path=path,
        **held["frames"],
        **held["features"],
        **more,
    )


def _clip(own: dict[str, Any]) -> Clip:
    lists: dict[str, Any] = {name: tuple(own[name]) for name in ("carried", "notes")}
    lists["tags"] = tuple(map(tuple, own["tags"]))
    return Clip(**own | lists)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
