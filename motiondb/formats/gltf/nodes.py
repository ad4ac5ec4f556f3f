"""A document's tree of nodes, and the way between their local and world transforms."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from motiondb.formats.gltf.clips import Target
from motiondb.formats.gltf.document import Document, Json
from motiondb.formats.model import decomposed
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

_NO_CHANGE = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Frame(NamedTuple):
    """A node in the world, over frames or for one. `turn` is the rigid part of `matrix`."""

    place: Floats  # (frames, 3)
    turn: Floats  # (frames, 4)
    matrix: Floats  # (frames, 3, 3), with scale and shear

    def then(self, translation: Floats, rotation: Floats, scale: Floats) -> Frame:
        """The frame of a child."""
        return Frame(
            self.place + (self.matrix @ translation[..., None])[..., 0],
            rot.multiply(self.turn, rotation, half_turns(scale)),
            self.matrix @ (rot.to_matrix(rotation) * scale[..., None, :]),
        )


WORLD = Frame(np.zeros((1, 3)), rot.IDENTITY[None], np.eye(3)[None])


def half_turns(scale: Floats) -> Floats:
    """Negative scales as a rotation: a mirror is a half turn, and a point reflection left over."""
    if scale.min() >= 0:
        return np.broadcast_to(rot.IDENTITY, (*scale.shape[:-1], 4))
    signs = np.where(scale < 0, -1, 1)
    kept = signs * signs.prod(axis=-1, keepdims=True) > 0
    whole = kept.all(axis=-1, keepdims=True)
    return np.concatenate([kept & ~whole, whole], axis=-1).astype(float)


class Nodes:
    def __init__(self, document: Document) -> None:
        self.items = document.all("nodes")
        self.children = [
            [document.index("nodes", child) for child in node.get("children", ())]
            for node in self.items
        ]
        self.parents = [-1] * len(self.items)
        self._defaults: dict[int, dict[str, Floats]] = {}
        for node, children in enumerate(self.children):
            for child in children:
                if self.parents[child] >= 0:
                    raise ValueError(f"nodes[{child}] has two parents")
                self.parents[child] = node
        self.order = depth_first(dict(enumerate(self.parents)), self.children)
        if len(self.order) < len(self.items):
            raise ValueError("a node is its own ancestor")

    def with_ancestors(self, nodes: Iterable[int]) -> list[int]:
        """With parents before children."""
        found: set[int] = set()
        for node in nodes:
            while node >= 0 and node not in found:
                found.add(node)
                node = self.parents[node]
        return [node for node in self.order if node in found]

    def default(self, node: int) -> dict[str, Floats]:
        """The node's translation, rotation and scale where no clip moves it, each for one frame."""
        if node not in self._defaults:
            self._defaults[node] = _parts(self.items[node])
        return {kind: value[None] for kind, value in self._defaults[node].items()}

    def frames(self, nodes: Collection[int], moved: Mapping[Target, Floats]) -> dict[int, Frame]:
        """The frames of these nodes and their ancestors."""
        frames = {-1: WORLD}
        for node in self.with_ancestors(nodes):
            own = {
                kind: moved.get((node, kind), value) for kind, value in self.default(node).items()
            }
            frames[node] = frames[self.parents[node]].then(**own)
        return frames


def depth_first(
    parents: Mapping[int, int], children: Mapping[int, list[int]] | list[list[int]]
) -> list[int]:
    order, waiting = [], [node for node, parent in parents.items() if parent < 0][::-1]
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]][::-1]
    return order


def _parts(node: Json) -> dict[str, Floats]:
    if "matrix" in node:
        matrix = _numbers(node["matrix"], 16).reshape(4, 4).T
        return dict(zip(_NO_CHANGE, decomposed(matrix), strict=True))
    parts = {
        kind: _numbers(node.get(kind, usual), len(usual)) for kind, usual in _NO_CHANGE.items()
    }
    if not parts["rotation"].any():
        raise ValueError("a rotation is all zeros")
    return parts | {"rotation": rot.normalized(parts["rotation"])}


def _numbers(values: object, count: int) -> Floats:
    numbers = np.array(values, float).reshape(count)
    if not (np.abs(numbers) < 1e12).all():
        raise ValueError("a node's transform is out of all range")
    return numbers
