"""A mannequin on a ruled floor, in perspective, as flat matplotlib shapes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb

from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.mannequin import Mannequin
from motiondb.render import palette
from motiondb.stage.ways import way_of

PITCH = np.radians(15)
# Lengths are in metres for an adult.
DISTANCE = 6.0
TILE = 0.5
_PARTS = 4  # of a tile's edge, each with its own fade
_SLANT = (0.22, -0.3)  # a shadow's reach to the right and towards the camera, for each metre up
# Beside the trunk, legs count as farther and arms as nearer, so that neither pops through it.
_LEAD = np.array([0, -0.15, -0.15, 0.04, 0.04])
_RULE = "#9aa6b4"
_COLOURS = np.array([to_rgb(colour) for colour in (palette.BODY, palette.LEFT, palette.RIGHT)])
# Arms are paler than legs, so that a hand shows against its own thigh.
_COLOURS = np.vstack([_COLOURS, 0.7 * _COLOURS[1:] + 0.3])


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks down at `focus`, a point on the floor, from the side that has the heading `yaw`."""

    focus: Floats
    yaw: float
    distance: float

    @property
    def axes(self) -> Floats:
        """Rows: to the right, up the picture, and towards the camera."""
        right = np.array([np.cos(self.yaw), 0, -np.sin(self.yaw)])
        back = way_of(self.yaw, PITCH)
        return np.array([right, np.cross(back, right), back])

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Places in the picture (..., 2), in metres at the focus, and how much each is enlarged."""
        seen = (points - self.focus) @ self.axes.T
        scale = self.distance / np.maximum(self.distance - seen[..., 2], 0.05 * self.distance)
        return seen[..., :2] * scale[..., None], scale


class FlatView:
    """The artists of one picture, made once and then moved for each frame."""

    def __init__(self, axes: Axes, body: Mannequin, floor_radius: float) -> None:
        self._body, self._floor_radius = body, floor_radius
        self.shadow = PolyCollection([], facecolors=palette.FAINT, linewidths=0, zorder=1)
        self.rules = LineCollection([], linewidths=0.7, capstyle="butt", zorder=2, snap=False)
        self.limbs = PolyCollection([], linewidths=0, zorder=3)
        for artist in (self.shadow, self.rules, self.limbs):
            axes.add_collection(artist, autolim=False)
        axes.set_axis_off()

    def show(self, frame: int, camera: Camera) -> None:
        ends, radii = self._body.ends[frame], self._body.radii
        flat, scale = camera.project(ends)
        # The trunk is drawn as one, or its capsules would flicker in front of the limbs' roots.
        nearness, trunk = scale.mean(axis=1), self._body.parts == 0
        middle = np.median(nearness[trunk] if trunk.any() else nearness)
        lead = _LEAD[self._body.parts] * self._body.size / camera.distance
        order = np.lexsort((nearness, np.sign(nearness + lead - middle) * ~trunk))
        self.limbs.set_verts(list(_outlines(flat, radii * scale)[order]))
        # Far limbs are paler, which tells a flat picture's depth.
        behind = (middle - nearness) * camera.distance / self._body.size
        haze = (np.clip(0.4 * behind, 0, 0.15) * ~trunk)[:, None]
        colours = _COLOURS[self._body.parts] * (1 - haze) + haze
        self.limbs.set_facecolor(colours[order].tolist())

        right = camera.axes[0, ::2]
        slant = _SLANT[0] * right + _SLANT[1] * np.array([-right[1], right[0]])
        cast = ends[..., ::2] + np.maximum(ends[..., 1:2] - camera.focus[1], 0) * slant
        self.shadow.set_verts(list(_on_floor(_outlines(cast, 1.3 * radii), camera)))
        self._rule_floor(camera)

    def _rule_floor(self, camera: Camera) -> None:
        """Lines that are fixed to the world, so that a sliding foot shows against them."""
        tile, centre = TILE * self._body.size, camera.focus[::2]
        count = int(self._floor_radius / tile) + 2
        across, along = np.meshgrid(
            np.arange(-count, count + 1), np.arange(-count * _PARTS, count * _PARTS) / _PARTS
        )
        starts = np.column_stack([across.ravel(), along.ravel()])
        lines = np.stack([starts, starts + np.array([0, 1 / _PARTS])], axis=1)
        lines = (np.concatenate([lines, lines[..., ::-1]]) + np.round(centre / tile)) * tile
        away = np.linalg.norm(lines.mean(axis=1) - centre, axis=1) / self._floor_radius
        fades = 0.8 * signals.ease(1.5 * (1 - away[away < 1]))
        self.rules.set_segments(list(_on_floor(lines[away < 1], camera)))
        self.rules.set_color([(*to_rgb(_RULE), fade) for fade in fades])


def _on_floor(points: Floats, camera: Camera) -> Floats:
    return camera.project(np.insert(points, 1, camera.focus[1], axis=-1))[0]


def _outlines(ends: Floats, radii: Floats) -> Floats:
    """(capsules, corners, 2) around circles at `ends` (capsules, 2, 2)."""
    way = ends[:, 1] - ends[:, 0]
    slope = (radii[:, 0] - radii[:, 1]) / np.maximum(np.linalg.norm(way, axis=1), 1e-9)
    far = np.arccos(np.clip(slope, -1, 1))[:, None]
    sweep = np.linspace(-1, 1, 13)
    angles = np.stack([np.pi + (np.pi - far) * sweep, far * sweep], axis=1)
    angles += np.arctan2(way[:, 1], way[:, 0])[:, None, None]
    rims = np.stack([np.cos(angles), np.sin(angles)], axis=-1) * radii[..., None, None]
    return (ends[:, :, None] + rims).reshape(len(ends), -1, 2)
