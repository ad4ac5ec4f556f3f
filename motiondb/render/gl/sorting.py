"""Which copies of which figures are drawn in each pass, how finely, and where on the picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from motiondb.formats.model import CORNERS, Model
from motiondb.kernels import Bools, Floats
from motiondb.render.gl.hair import edges_of, pieces_of
from motiondb.render.gl.meshes import Batch, Meshes
from motiondb.render.gl.views import LOWEST_LIGHT, View, shadows_of, spread_of
from motiondb.render.lighting import Light
from motiondb.stage.figures import Figure
from motiondb.stage.hair.state import Strands

FEW_COPIES = 8
SHADOW_PIXELS = 750.0  # of height: however near a body is, a model for this casts its shadow
CLOSE_HAIR = 600.0  # pixels a metre, from which it pays to find the outline of hair closely
CONTACT_REACH = 5.0  # times a part's radius: where its hiding of the sky has faded to nothing
CONTACT_PARTS = 0.25  # of the largest part's radius: a thinner one hides too little to draw
_SQUARE = np.array([[1.0, 0, 1], [1, 0, -1], [-1, 0, 1], [-1, 0, -1]])


@dataclass
class Sorted:
    """`cast` (points, 3) surround what casts shadows. `balls` are as `contact.vert` takes them.

    `bodies`, `hairy`, `shades` and `contacts` are the edges (count, 4) of what is drawn, of its
    hair, of its shadows, and of what the balls darken.
    """

    solid: list[Batch] = field(default_factory=list)
    ghosts: list[tuple[float, Batch]] = field(default_factory=list)  # each with its distance
    casting: list[Batch] = field(default_factory=list)
    stand_ins: list[Batch] = field(default_factory=list)
    hair: list[tuple[Strands, float]] = field(default_factory=list)  # with pixels a metre
    cast: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    balls: Floats = field(default_factory=lambda: np.zeros((0, 5)))
    bodies: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    hairy: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    shades: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    contacts: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    pixels_a_metre: float = 0.0


def sort_figures(
    figures: Sequence[Figure], view: View, lights: Sequence[Light], meshes: Meshes, *, fine: bool
) -> Sorted:
    meshes.begin()
    result, shown = Sorted(), list[Floats]()
    for figure in figures:
        hull = figure.hull()
        edges, seen, nearest = view.bounds(pieces := _pieces(figure, hull))
        shown.append(pieces[seen].reshape(-1, 3))
        result.bodies = np.vstack([result.bodies, edges[seen]])
        if figure.stand_in:
            result.stand_ins.append(meshes.batch(figure, figure.model, slice(None)))
            result.shades = np.vstack([result.shades, edges[seen]])
            continue
        nearest = nearest.reshape(len(hull), -1).min(axis=1)
        seen = np.asarray(seen.reshape(len(hull), -1).any(axis=1))
        extent = max(float(np.ptp(hull[0], axis=0).max()), 1e-6)
        density = view.pixels_at_a_metre / np.maximum(nearest, 0.3 * extent)
        heights = density * extent * (2 if fine else 1)
        if figure.tints[0, 3] < 1:
            for copy in np.flatnonzero(seen):
                batch = meshes.batch(figure, _level(figure.model, heights[copy]), [copy])
                result.ghosts.append((nearest[copy], batch))
            continue
        if figure.hair is not None:
            shown.append(_sort_hair(result, figure.hair, view, lights, fine=fine))
        if not (casting := seen | _shade(result, figure, hull, view, lights)).any():
            continue
        result.solid += (meshes.batch(figure, *own) for own in _levels(figure, heights, seen))
        # A shadow is blurred, so a coarser model will do.
        coarser = _levels(
            figure, heights if fine else np.minimum(0.4 * heights, SHADOW_PIXELS), casting
        )
        result.casting += (meshes.batch(figure, *own) for own in coarser)
        result.cast = np.vstack([result.cast, hull[casting].reshape(-1, 3)])
        result.pixels_a_metre = max(result.pixels_a_metre, float(density[casting].max()))
    if len(result.cast) and not len(result.shades):
        # No shadow shows on the floor, so the maps need only cover the bodies that are in view.
        result.cast = np.vstack(shown)
    result.ghosts.sort(key=lambda pair: -pair[0])
    return result


def _sort_hair(
    result: Sorted, hair: Strands, view: View, lights: Sequence[Light], *, fine: bool
) -> Floats:
    """Gives points round as much of it as is in view."""
    edges, seen, nearest = view.bounds(pieces := pieces_of(hair))
    if _cast(result, pieces, view, lights).any() or seen.any():
        density, edges = view.pixels_at_a_metre / max(float(nearest.min()), view.near), edges[seen]
        if density > CLOSE_HAIR and nearest.min() > view.near:
            edges = edges_of(hair, view)
        result.bodies = np.vstack([result.bodies, edges])
        result.hairy = np.vstack([result.hairy, edges])
        result.cast = np.vstack([result.cast, pieces.reshape(-1, 3)])
        result.hair.append((hair, density * (2 if fine else 1) * bool(seen.any())))
    return pieces[seen].reshape(-1, 3)


def _pieces(figure: Figure, hull: Floats) -> Floats:
    """(groups, points, 3): each two boxes that share triangles, or in a crowd each copy."""
    if len(hull) <= FEW_COPIES:
        return hull.reshape(len(hull), -1, 8, 3)[:, figure.model.links].reshape(-1, 16, 3)
    low, high = hull.min(axis=1), hull.max(axis=1)
    return low[:, None] + CORNERS * (high - low)[:, None]


def _cast(result: Sorted, pieces: Floats, view: View, lights: Sequence[Light]) -> Bools:
    """Note where the shadows of `pieces` fall. Gives those whose shadows are in view."""
    falling = np.zeros(len(pieces), bool)
    for light in lights:
        rise = max(light.direction[1], LOWEST_LIGHT)
        blurs = pieces[..., 1].clip(0) * (spread_of(light) / rise / max(rise, 0.25))
        cast = shadows_of(pieces, light)[:, :, None] + blurs[..., None, None] * _SQUARE
        edges, seen, _ = view.bounds(cast.reshape(len(pieces), -1, 3))
        result.shades = np.vstack([result.shades, edges[seen]])
        falling |= seen
    return falling


def _shade(
    result: Sorted, figure: Figure, hull: Floats, view: View, lights: Sequence[Light]
) -> Bools:
    """Note where the figure darkens the floor. Gives the copies whose shadows are in view."""
    falling = _cast(result, _pieces(figure, hull), view, lights).reshape(len(hull), -1)
    if figure.alive:
        balls = _balls(figure)
        reach = np.sqrt(balls[:, 4] ** 2 - balls[:, 1] ** 2)[:, None, None]
        edges, seen, _ = view.bounds(balls[:, None, :3] * [1, 0, 1] + reach * _SQUARE)
        result.contacts = np.vstack([result.contacts, edges[seen]])
        result.balls = np.vstack([result.balls, balls[seen]])
    return np.asarray(falling.any(axis=1))


def _level(model: Model, pixels: float) -> Model:
    while model.coarser is not None and pixels < model.coarser_pixels:
        model = model.coarser
    return model


def _levels(figure: Figure, pixels: Floats, wanted: Bools) -> Iterator[tuple[Model, Bools]]:
    """Each model that is needed, and the copies that it serves."""
    model: Model | None = figure.model
    while model is not None and wanted.any():
        if (own := wanted & (pixels >= model.coarser_pixels)).any():
            yield model, own
        model, wanted = model.coarser, wanted & ~own


def _balls(figure: Figure) -> Floats:
    """For each sizeable part that is near the floor: its middle, its radius and its reach."""
    joints, corners = figure.model.hull
    radii = np.cbrt((corners[:, -1] - corners[:, 0]).prod(axis=1)) / 2
    rows = figure.joints[:, joints]
    middles = (rows[..., :3] @ corners.mean(axis=1)[..., None])[..., 0] + rows[..., 3]
    near = (abs(middles[..., 1]) < 0.6 * CONTACT_REACH * radii) & (
        radii > CONTACT_PARTS * radii.max()
    )
    own = np.broadcast_to(radii, near.shape)[near]
    return np.column_stack([middles[near], own, CONTACT_REACH * own])
