"""Lighting guessed from an ordinary picture, and the level at which a figure looks right."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from motiondb.kernels import Bools, Bytes, Floats
from motiondb.render.lighting import LUMINANCE, Light, Lighting, harmonics
from motiondb.render.panorama import directions, solid_angles
from motiondb.render.photos import light_of
from motiondb.stage.camera import Camera
from motiondb.stage.ways import heading_of, way_of

MID_GREY = 0.18
# A figure is exposed mostly for its lit side. More of that saves highlights, and darkens shade.
LIT_SIDE = 0.7
# A plate is dark or pale partly by its light and partly by its paint: this power is the light's.
PLATE_POWER = 0.6
PLATE_GAINS = (0.06, 1.4)

TINT = 0.5  # likewise, the share of a plate's colour that is taken to be its light's
STRONGEST_TINT = 2.0  # a channel over the luminance: more is surely paint
GROUND_SHARES = (0.15, 0.8)  # of the sky's radiance
CLIPPED = 0.93  # linear, in every channel
# A source is a clipped patch of at least these steradians, and at most this share of the width.
LEAST_SOURCE, WIDEST_SOURCE = 4e-4, 0.7
ELEVATION, LEAST_ELEVATION = math.radians(50), math.radians(35)
# From behind the camera: in an even plate, and in one with a side twice as bright as the other.
SIDE_ANGLES = (math.radians(40), math.radians(100))
# The main light over the sky's irradiance, and its radius: with no source in view, and with one.
KEY_RATIOS, KEY_RADII = (1.5, 2.0), (math.radians(12), math.radians(7))
_SAMPLES = 160  # along the longer side


def exposure(lighting: Lighting, plate: Bytes | None = None) -> float:
    """The factor under which a mid-grey figure shows as mid-grey, or as it would in `plate`."""
    levels = lighting.irradiance(directions(24, 48)) @ LUMINANCE
    mean = np.average(levels, weights=solid_angles(24, 48))
    if (level := float(LIT_SIDE * levels.max() + (1 - LIT_SIDE) * mean)) <= 0:
        return 1.0
    if plate is None:
        return math.pi / level
    # The mean of square roots gives way neither to a lamp nor to black borders.
    rows = np.sqrt(_sampled(plate) @ LUMINANCE).mean(axis=1)
    # Lower rows count for more: they are lit as the figure is, where the top is often sky.
    key = np.average(rows, weights=np.arange(len(rows)) + 0.5) ** 2
    return math.pi / level * float(np.clip((key / MID_GREY) ** PLATE_POWER, *PLATE_GAINS))


def exposed(lighting: Lighting, plate: Bytes | None = None) -> Lighting:
    """`lighting` times its `exposure`."""
    factor = exposure(lighting, plate)
    lights = tuple(replace(light, colour=factor * light.colour) for light in lighting.lights)
    return Lighting(lights, factor * lighting.ambient)


def lighting_from_plate(frame: Bytes, camera: Camera) -> Lighting:
    """A rough guess from one sRGB `frame` (height, width, 4) that `camera` took, already exposed.

    It has a sky, a ground and one soft light from at least LEAST_ELEVATION: towards a clipped
    highlight above the horizon if there is one, and otherwise on the brighter side.
    """
    pixels = _sampled(frame)
    rays, areas = _rays(camera, pixels.shape[:2], frame.shape[1] / frame.shape[0])
    # Where the horizon is out of view, the highest and lowest parts stand in for sky and ground.
    rise = rays[..., 1]
    horizon = np.clip(0, *np.quantile(rise, [0.25, 0.75]))
    sky, ground = (pixels[part].mean(axis=0) + 1e-4 for part in (rise >= horizon, rise <= horizon))
    share = np.clip((ground @ LUMINANCE) / (sky @ LUMINANCE), *GROUND_SHARES)
    source = _source(pixels, rays, areas)
    towards = _brighter_side(pixels @ LUMINANCE, camera) if source is None else source
    # A blue sky is not the colour of the sun: the best-lit ground is nearer to it.
    below = pixels[rise <= horizon]
    levels = below @ LUMINANCE
    colour = _tint(below[levels >= np.quantile(levels, 0.75)].mean(axis=0) + 1e-4)
    seen = source is not None
    light = Light(towards, math.pi * KEY_RATIOS[seen] * colour, KEY_RADII[seen])
    normals, weights = directions(16, 32).reshape(-1, 3), solid_angles(16, 32).reshape(-1, 1)
    radiance = np.where(normals[:, 1:2] > 0, _tint(sky), share * _tint(ground))
    return exposed(Lighting((light,), harmonics(normals).T @ (weights * radiance)), frame)


def _sampled(frame: Bytes) -> Floats:
    step = -(-max(frame.shape[:2]) // _SAMPLES)
    top, left = ((side - 1) % step // 2 for side in frame.shape[:2])
    return light_of(frame[top::step, left::step]).astype(float)


def _rays(camera: Camera, shape: tuple[int, ...], aspect: float) -> tuple[Floats, Floats]:
    """The direction (rows, columns, 3) and the steradians of each sample."""
    height = 2 * math.tan(camera.fov / 2)
    down, across = np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in shape), indexing="ij")
    rays = np.stack([across * aspect * height, -down * height, -np.ones(shape)], axis=-1)
    lengths = np.linalg.norm(rays, axis=-1)
    return rays @ camera.axes / lengths[..., None], aspect * height**2 / down.size / lengths**3


def _tint(colour: Floats) -> Floats:
    """Paler, and with a luminance of 1."""
    paler = 1 + TINT * (np.minimum(colour / (colour @ LUMINANCE), STRONGEST_TINT) - 1)
    return paler / (paler @ LUMINANCE)


def _source(pixels: Floats, rays: Floats, areas: Floats) -> Floats | None:
    """Towards the largest clipped patch above the horizon, unless that is a white sky or wall."""
    from scipy.ndimage import label

    clipped = pixels.min(axis=-1) > CLIPPED
    patches = label(clipped)[0]
    sizes = np.bincount(patches.ravel(), (areas * (clipped & (rays[..., 1] > 0))).ravel())
    patch: Bools = patches == sizes.argmax()
    if sizes.max() < LEAST_SOURCE or patch.any(axis=0).mean() > WIDEST_SOURCE:
        return None
    x, y, z = areas[patch] @ rays[patch]
    return way_of(math.atan2(x, z), max(math.atan2(y, math.hypot(x, z)), LEAST_ELEVATION))


def _brighter_side(levels: Floats, camera: Camera) -> Floats:
    half = max(1, levels.shape[1] // 2)
    stops = math.log2((levels[:, -half:].mean() + 1e-4) / (levels[:, :half].mean() + 1e-4))
    angle = float(np.interp(abs(stops), (0, 1), SIDE_ANGLES))
    # An even plate is lit from the left, as painters do. Its right axis is level at any pitch.
    right = heading_of(camera.axes[0])
    return way_of(right - math.pi / 2 + (angle if stops > 0.05 else -angle), ELEVATION)
