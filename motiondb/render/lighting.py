"""Lighting: a few distant lights, and the rest of the sky as spherical harmonics."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Floats

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
# Radiance times these is irradiance (Ramamoorthi and Hanrahan, 2001).
COSINE_LOBE = np.repeat([np.pi, 2 * np.pi / 3, np.pi / 4], [1, 3, 5])
HARMONIC_FACTORS = np.sqrt(np.array([1, 3, 3, 3, 15, 15, 1.25, 15, 3.75]) / (4 * np.pi))


def harmonics(directions: Floats) -> Floats:
    """(..., 9): the real spherical harmonics up to the second order, of unit vectors."""
    x, y, z = np.moveaxis(directions, -1, 0)
    terms = [np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    return np.stack(terms, axis=-1) * HARMONIC_FACTORS


@dataclass(frozen=True, eq=False)
class Light:
    """`direction` points at it. `colour` is the linear irradiance on a surface that faces it.

    `radius` is its apparent one, in radians, which makes its shadows soft.
    """

    direction: Floats
    colour: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Lighting:
    """At most MOST_LIGHTS, the strongest first. `ambient` (9, 3) is the radiance without them.

    A surface of albedo 1 under an irradiance of pi shows as white.
    """

    lights: tuple[Light, ...]
    ambient: Floats

    def ambient_irradiance(self, normals: Floats) -> Floats:
        return np.maximum(harmonics(normals) * COSINE_LOBE @ self.ambient, 0)

    def irradiance(self, normals: Floats) -> Floats:
        """(..., 3) on surfaces that nothing shades."""
        total = self.ambient_irradiance(normals)
        for light in self.lights:
            total = total + np.maximum(normals @ light.direction, 0)[..., None] * light.colour
        return total
