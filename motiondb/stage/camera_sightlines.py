"""Sightlines: how much the bodies in front of a camera hide of its subjects and of its picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.motion import rotations as rot
from motiondb.stage.camera import Camera
from motiondb.stage.silhouettes import Silhouette

_COLUMNS, _ROWS = 16, 9  # rays through the picture
_FOREGROUND = 0.85  # of the subject's depth; whoever is further off stands beside them
_FACE_SHARE = 0.5  # the face counts as much as all that is seen of the body

_GRID = np.stack(
    np.meshgrid(*((2 * np.arange(count) + 1) / count - 1 for count in (_COLUMNS, _ROWS))), axis=-1
).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Obstruction:
    """Shares for each body: `hidden` (subjects, bodies), and `filled` (bodies,) of the picture."""

    hidden: Floats
    filled: Floats


class Sightlines:
    """`bodies` are posed once at `times`, to be seen from many cameras. `subjects` are among them.

    What several bodies cover is put down to the nearest, so that their shares add up.
    """

    def __init__(
        self, subjects: list[Silhouette], bodies: list[Silhouette], times: Floats, aspect: float
    ) -> None:
        centres, edges = zip(*(body.boxes(times) for body in bodies), strict=True)
        self._owners = np.repeat(np.arange(len(bodies)), [own.shape[1] for own in centres])
        self._centres, self._edges = np.concatenate(centres, axis=1), np.concatenate(edges, axis=1)
        self._halves = np.linalg.norm(self._edges[0], axis=1)
        self._radii = rot.length(self._halves)
        self._areas = rot.dot(self._halves, np.roll(self._halves, 1, axis=1))
        self._shown = np.column_stack([body.shown(times) for body in bodies])
        self._eyes = {bodies.index(subject): subject.eyes(times) for subject in subjects}
        self._aspect = aspect

    def seen(self, moment: int, camera: Camera) -> Obstruction:
        """At `times[moment]`."""
        count, slopes = self._shown.shape[1], math.tan(camera.fov / 2) * np.array([self._aspect, 1])
        own = (self._centres[moment] - camera.place) @ camera.axes.T
        depths = -own[:, 2]
        outside = ((np.abs(own[:, :2]) - depths[:, None] * slopes) / np.hypot(1, slopes)).max(1)
        in_view = (outside < self._radii) & self._shown[moment, self._owners]
        hidden = np.zeros((len(self._eyes), count))
        for row, (subject, eyes) in enumerate(self._eyes.items()):
            parts = (self._owners == subject) & in_view & (outside < 0)
            areas = self._areas[parts]
            weights = np.append((1 - _FACE_SHARE) * areas / (areas.sum() or 1), _FACE_SHARE)
            rays = np.vstack([self._centres[moment, parts], eyes[moment]]) - camera.place
            others = in_view & (self._owners != subject)
            others &= depths - self._radii < -(rays @ camera.axes[2]).min()
            hidden[row] = self._met(moment, others, camera.place, rays, weights)
        depth = _FOREGROUND * camera.focus
        rays = depth * ((_GRID * slopes) @ camera.axes[:2] - camera.axes[2])
        near, weights = in_view & (depths - self._radii < depth), np.full(len(rays), 1 / len(rays))
        return Obstruction(hidden, self._met(moment, near, camera.place, rays, weights))

    def _met(
        self, moment: int, parts: Bools, place: Floats, rays: Floats, weights: Floats
    ) -> Floats:
        """(bodies,): the weight of the `rays` from `place` that meet each first, on their way."""
        count = self._shown.shape[1]
        if not parts.any():
            return np.zeros(count)
        # In these frames every box runs from -1 to 1.
        into = self._edges[moment, parts].swapaxes(1, 2) / self._halves[parts, :, None] ** 2
        starts, ways = into @ (place - self._centres[moment, parts])[..., None], into @ rays.T
        pace = 1 / np.where(np.abs(ways) < 1e-12, 1e-12, ways)
        middle, half = -starts * pace, np.abs(pace)
        enters = np.maximum((middle - half).max(axis=1), 0)
        enters[enters > np.minimum((middle + half).min(axis=1), 1)] = np.inf
        owners, met = self._owners[parts][enters.argmin(axis=0)], np.isfinite(enters.min(axis=0))
        return np.bincount(owners, weights * met, count).astype(float)
