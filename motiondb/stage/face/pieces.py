"""Piece: a part of the head with its actions, and the surface with morph targets that it makes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motiondb.formats.model import Material, Surface, rigid, smooth_normals
from motiondb.kernels import Floats, Ints
from motiondb.stage.face.curves import MIRROR
from motiondb.stage.face.poses import POSES
from motiondb.stage.face.sculpt import MM
from motiondb.stage.triangles import joined_triangles


@dataclass(frozen=True, eq=False)
class Piece:
    """In millimetres. With no `normals`, they come from the triangles."""

    places: Floats
    triangles: Ints
    colours: Floats
    actions: Mapping[str, Floats] = field(default_factory=dict)
    normals: Floats | None = None
    uvs: Floats | None = None

    def mirrored(self, actions: dict[str, Floats]) -> Piece:
        """The same on the other side, with its own actions."""
        places, triangles = self.places * MIRROR, self.triangles[:, ::-1]
        return replace(self, places=places, triangles=triangles, actions=actions)

    def surface(self, material: Material) -> Surface:
        """In metres, with the morphs that move it."""
        plain = smooth_normals(self.places, self.triangles)
        morphs = {}
        for name, pose in POSES.items():
            parts = [
                share * self.actions[own] for own, share in pose.items() if own in self.actions
            ]
            if parts and (moves := np.sum(parts, axis=0)).any():
                morphs[name] = np.hstack([moves / MM, self._turns(moves, plain)])
        normals = plain if self.normals is None else self.normals
        triangles, (slots, weights) = np.ascontiguousarray(self.triangles), rigid(len(plain))
        places, colours = self.places / MM, self.colours
        return Surface(
            material, triangles, places, normals, slots, weights, colours, self.uvs, morphs
        )

    def _turns(self, moves: Floats, plain: Floats) -> Floats:
        """What `moves` add to the normals. Only the triangles around them are looked at."""
        touched = np.zeros(len(moves), bool)
        touched[self.triangles[np.asarray(moves.any(axis=1))[self.triangles].any(axis=1)]] = True
        near = self.triangles[touched[self.triangles].any(axis=1)]
        return (smooth_normals(self.places + moves, near) - plain) * touched[:, None]


def joined(pieces: Sequence[Piece]) -> Piece:
    places = [piece.places for piece in pieces]
    names = dict.fromkeys(name for piece in pieces for name in piece.actions)
    uvs = [piece.uvs for piece in pieces if piece.uvs is not None]
    return Piece(
        np.vstack(places),
        joined_triangles([piece.triangles for piece in pieces], places),
        np.vstack([piece.colours for piece in pieces]),
        {name: np.vstack([p.actions.get(name, 0 * p.places) for p in pieces]) for name in names},
        uvs=np.vstack(uvs) if uvs else None,
    )


def shaded(colour: Floats | tuple[float, ...], light: Floats) -> Floats:
    """(places, 4), opaque."""
    return np.column_stack([light.reshape(-1, 1) * np.asarray(colour), np.ones(light.size)])
