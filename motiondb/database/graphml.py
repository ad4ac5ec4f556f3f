"""The transition graph as GraphML, gathered into stretches so that a graph editor can open it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from motiondb.database.clip import Clip, source_range
from motiondb.database.database import Database
from motiondb.errors import require_between
from motiondb.files import PathLike, check_output, replacing
from motiondb.kernels import Ints

GRAPH_SUFFIXES = (".graphml",)
# More of these shows finer detail, and makes an editor's layout crawl.
STRETCH_SECONDS, MOST_NODES, MOST_JUMPS = 0.5, 3000, 8
_ILLEGAL = re.compile("[^\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_graphml(db: Database, path: PathLike, *, seconds: float | None = None) -> tuple[int, int]:
    """Write a node for about every `seconds` of each clip. Gives the counts of nodes and edges.

    By default the nodes are about MOST_NODES at most, and each keeps its MOST_JUMPS likeliest
    jumps. With `seconds`, every plausible jump is kept, and 0 gives a node for each frame.
    """
    import networkx  # type: ignore[import-untyped]

    check_output(path, GRAPH_SUFFIXES)
    most = MOST_JUMPS if seconds is None else len(db)
    if seconds is None:
        seconds = max(STRETCH_SECONDS, len(db) / db.fps / MOST_NODES)
    require_between("a node's length", seconds, 0, 3600, "seconds")
    network = networkx.DiGraph(fps=float(db.fps), sigma_cm=100 * float(db.graph.sigma))
    nodes = np.zeros(len(db), np.int64)
    for clip in db.clips:
        length = clip.stop - clip.start
        count = max(1, round(length / max(seconds * db.fps, 1)))
        edges = (clip.start + np.arange(count + 1) * length // count).tolist()
        for start, stop in pairwise(edges):
            nodes[start:stop] = len(network)
            network.add_node(f"n{len(network)}", **_node(db, clip, start, stop))
    network.add_edges_from(_edges(db, nodes, most))
    with replacing(path) as draft, draft.open("wb") as stream:
        networkx.write_graphml_xml(network, stream, named_key_ids=True)
    return network.number_of_nodes(), network.number_of_edges()


def _node(db: Database, clip: Clip, start: int, stop: int) -> dict[str, Any]:
    own, (first, last) = slice(start, stop), source_range(clip, start, stop, db.fps)
    middle = (start + stop) // 2 - clip.start
    tags = sorted({tag for tag, low, high in clip.tags if low <= middle < high})
    cycles = db.graph.components[own][db.graph.components[own] >= 0]
    return {
        "label": _legal(f"{clip.label} {first}:{last}"),
        "clip": _legal(clip.source),
        "mirrored": bool(clip.mirrored),
        "start": first,
        "stop": last,
        "tags": _legal(" ".join(tags)),
        "component": int(cycles.min()) if len(cycles) else -1,
        "dead_end": bool(db.graph.dead_ends[own].mean() > 0.5),
        "glitch": not db.sound[own].all(),
        "speed": round(float(db.speeds[own].mean()), 3),
        "turn_rate": round(math.degrees(db.pace[own, 2].mean()), 1),
    }


def _edges(db: Database, nodes: Ints, most: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """An edge's probability is that of going there next, as a mean over the node's frames."""
    graph, count = db.graph, int(nodes[-1]) + 1
    kept = np.flatnonzero(graph.plausible)
    rows, targets = graph.sources[kept], graph.targets[kept]
    # Playing on leads to where the segment ends, and a jump to where it lands.
    playing = rows == targets
    ends = np.where(playing, targets + graph.segment_frames, targets)
    pairs, which = np.unique(nodes[rows] * count + nodes[ends], return_inverse=True)
    sources, sinks = np.divmod(pairs, count)
    chances = np.bincount(which, graph.probabilities[kept]) / np.bincount(nodes)[sources]
    plays = np.bincount(which, playing) > 0
    distances = np.full(len(pairs), np.inf)
    np.minimum.at(distances, which, graph.distances[kept])
    jumps = np.zeros(count, int)
    for edge in np.lexsort((-chances, sources)).tolist():
        if sources[edge] == sinks[edge]:
            continue
        jumps[sources[edge]] += not plays[edge]
        if plays[edge] or jumps[sources[edge]] <= most:
            chance = float(f"{chances[edge]:.4g}")
            facts = {
                "kind": "play" if plays[edge] else "jump",
                "probability": chance,
                "weight": chance,  # the name that layouts look for
                "distance_cm": round(100 * float(distances[edge]), 2),
            }
            yield f"n{sources[edge]}", f"n{sinks[edge]}", facts


def _legal(text: str) -> str:
    """XML cannot hold control characters or lone surrogates, even escaped."""
    return _ILLEGAL.sub("\ufffd", text)
