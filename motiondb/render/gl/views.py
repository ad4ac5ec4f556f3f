"""What a camera and its lights see of the figures: matrices, and the parts of the picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.render.gl.regions import CELL
from motiondb.render.lighting import Light
from motiondb.render.sizes import Size
from motiondb.stage.camera import Camera

LOWEST_LIGHT = 0.03  # the sine of its height; a lower one is taken to cast its shadows from here
WIDEST_LIGHT = 0.2  # the tangent of its radius; a softer shadow would need more taps
BEHIND_METRES = 10.0  # how far towards a light a stand-in's distance is known


class View:
    """Clip space has its y downwards, and no far plane."""

    def __init__(self, camera: Camera, size: Size) -> None:
        self.camera, self.size = camera, size
        self.near = min(max(0.03 * camera.focus, 0.005), 0.3)
        high = math.tan(camera.fov / 2)
        right, up, back = camera.axes
        self.rays = np.array([-back, right * high * size[0] / size[1], -up * high])
        rows = np.array([right * size[1] / size[0] / high, -up / high, -back, -back])
        self.to_clip = np.column_stack([rows, -rows @ camera.place - [0, 0, 2 * self.near, 0]])
        self.pixels_at_a_metre = size[1] / 2 / high

    def bounds(self, points: Floats) -> tuple[Floats, Bools, Floats]:
        """Of groups (count, points, 3): left, top, right, bottom; whether seen; the least depth."""
        clip = self.to_clip[[0, 1, 3], :3] @ points.swapaxes(1, 2) + self.to_clip[[0, 1, 3], 3:]
        across, depth = clip[:, :2], clip[:, 2:]
        nearest = depth.min(axis=(1, 2))
        beyond = ((across > depth).all(axis=2) | (across < -depth).all(axis=2)).any(axis=1)
        flat = across / np.maximum(depth, self.near)
        edges = np.hstack([flat.min(axis=2), flat.max(axis=2)]).clip(-1, 1)
        edges[nearest < self.near] = -1, -1, 1, 1
        pixels = (edges + 1) / 2 * (*self.size, *self.size)
        return pixels, ~beyond & (depth.max(axis=(1, 2)) > self.near), nearest

    def sees_lines(self, tile_metres: float) -> Bools:
        """For each cell, whether the floor's lines show in it."""
        width, height = self.size
        down = np.arange(0, height + CELL, CELL) * 2 / height - 1
        falls = abs(self.rays[1, 1]) - self.rays[0, 1] - down * self.rays[2, 1]
        # Where a ray falls less than this, a pixel spans most of a tile.
        least = math.sqrt(0.7 * abs(self.camera.place[1]) / self.pixels_at_a_metre / tile_metres)
        seen = np.maximum(falls[1:], falls[:-1]) > least * min(self.camera.axes[1, 1], 1)
        return np.repeat(seen[:, None], -(-width // CELL), axis=1)


def spread_of(light: Light) -> float:
    return min(math.tan(min(light.radius, 1.0)), WIDEST_LIGHT)


def shadows_of(points: Floats, light: Light) -> Floats:
    """Where the light casts `points` (..., 3)."""
    way = light.direction
    cast = points - points[..., 1:2].clip(0) / max(way[1], LOWEST_LIGHT) * way
    cast[..., 1] = 0
    return cast


@dataclass(frozen=True, eq=False)
class ShadowView:
    """A light's square of `metres` around what casts shadows, which is `depth` metres deep.

    No shadow's edge is softer than `blur` metres to each side.
    """

    axes: Floats
    low: Floats
    metres: float
    depth: float
    blur: float

    @classmethod
    def around(cls, points: Floats, light: Light, *, stand_ins: bool) -> ShadowView:
        way = light.direction
        right = np.array([way[2], 0, -way[0]]) if abs(way[1]) < 0.999 else np.array([1.0, 0, 0])
        right = right - (right @ way) * way
        right /= np.linalg.norm(right)
        axes = np.array([right, np.cross(right, way), -way])
        seen = axes @ points.T
        low, high = seen.min(axis=1), seen.max(axis=1)
        fall = max(float(points[:, 1].max()), 0.01) / max(way[1], 0.25)
        blur = fall * spread_of(light)
        # In steps, so that the texels stay where they are from frame to frame.
        metres = 1.15 ** math.ceil(math.log(1.05 * (high - low)[:2].max() + 2 * blur + 1e-3, 1.15))
        low[:2] = (low + high)[:2] / 2 - metres / 2
        low[2] -= 0.05 + BEHIND_METRES * stand_ins
        return cls(axes, low, metres, float(high[2] - low[2]) + 0.05, blur)

    def matrix(self, texels: int) -> Floats:
        """(4, 4): from the world into the unit cube."""
        low, texel = self.low.copy(), self.metres / texels
        low[:2] = np.round(low[:2] / texel) * texel
        scales = np.array([[self.metres], [self.metres], [self.depth]])
        return np.vstack([np.column_stack([self.axes, -low]) / scales, [0, 0, 0, 1]])
