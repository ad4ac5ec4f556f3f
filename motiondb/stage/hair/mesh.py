"""Hair at rest as one textured mesh, for files that cannot hold strands."""

from __future__ import annotations

import numpy as np

from motiondb.formats.colours import linear, named_colour
from motiondb.formats.model import Material, Surface, Texture, rigid
from motiondb.kernels import Bytes, Floats, Ints
from motiondb.motion.rotations import cross, normalized
from motiondb.stage.hair import fibres
from motiondb.stage.hair.physics import USUAL_SHOULDERS, Hairdo
from motiondb.stage.hair.strips import EDGES, TIE_TONE, Cap, cap_of, strips_of, tie
from motiondb.stage.hair.styles import Hair
from motiondb.stage.triangles import joined_triangles

LEVEL = 1
CUTOFF = 0.35  # strips are cut out, not blended, since a viewer does not sort triangles
TILT = 0.8  # of strips out of the hair's surface, at most, or it would vanish seen edge on
BURIED_LIGHT = 0.6  # a viewer casts no shadows within the hair, so they are painted on

Piece = tuple[Ints, Floats, Floats, Floats, Floats]  # triangles, places, normals, tones and uvs


def hair_surface(hair: Hair) -> Surface:
    """In head space, with every vertex in slot 0."""
    pieces = [_cap(cap_of(hair.style, 48, 9), BURIED_LIGHT), _strips(hair)]
    if hair.style == "ponytail":
        pieces.append(_cap(tie(), TIE_TONE))
    corners, *vertices = zip(*pieces, strict=True)
    triangles = joined_triangles(corners, vertices[0])
    places, normals, tones, uvs = map(np.vstack, vertices)
    material = Material(
        (*linear(named_colour(hair.colour)).tolist(), 1.0),
        roughness=0.68,
        textures={"colour": Texture(_pixels(), repeats=(True, False))},
        cutoff=CUTOFF,
        two_sided=True,
    )
    colours = np.column_stack([tones.clip(0, 1).repeat(3, axis=1), np.ones(len(tones))])
    return Surface(material, triangles, places, normals, *rigid(len(places)), colours, uvs)


def _pixels() -> Bytes:
    """The strips' atlas, and beside it as much again of the cap's hair."""
    under = fibres.undergrowth()
    pixels = np.hstack([fibres.atlas(), *[under] * (fibres.atlas().shape[1] // under.shape[1])])
    pixels[..., :3] = 195 + pixels[..., :1] * (60 / 255)
    return pixels


def _strips(hair: Hair) -> Piece:
    hairdo = Hairdo(hair)
    hairdo.step(0, np.eye(3, 4), USUAL_SHOULDERS)
    strips = strips_of(hairdo.groom, LEVEL)
    count = len(strips.along)
    middles = strips.spline[0] @ hairdo.strands().every_strand(count) + strips.offsets
    tilts = TILT * np.sin(2.4 * np.arange(count))[:, None] * np.minimum(2 * strips.along, 1)
    flat = normalized(cross(strips.normals, np.gradient(middles, axis=1)))
    across = (flat + tilts[..., None] * strips.normals) * strips.widths[..., None]
    places = middles[:, :, None] + EDGES[:, None] * across[:, :, None]
    tones = strips.tones * (1 - (1 - BURIED_LIGHT) * strips.depths)
    uvs = np.stack(np.broadcast_arrays(strips.across / 2, strips.along[..., None]), axis=-1)
    triangles = strips.triangles
    normals, tones = strips.normals.reshape(-1, 3).repeat(2, axis=0), tones.repeat(2)[:, None]
    return triangles.reshape(-1, 3), places.reshape(-1, 3), normals, tones, uvs.reshape(-1, 2)


def _cap(cap: Cap, tone: float) -> Piece:
    there_and_back = 1 - abs(2 * cap.uvs[..., 0] / cap.uvs[..., 0].max() - 1)
    uvs = np.column_stack([0.51 + 0.48 * there_and_back.ravel(), cap.uvs[..., 1].ravel()])
    tones = np.full((len(uvs), 1), tone)
    return cap.triangles, cap.places.reshape(-1, 3), cap.normals.reshape(-1, 3), tones, uvs
