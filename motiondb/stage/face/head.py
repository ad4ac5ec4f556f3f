"""The built-in head's surfaces, in head space."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.colours import linear, named_colour
from motiondb.formats.model import Material, Surface
from motiondb.stage.face import brows, eyeballs, lashes, mouth
from motiondb.stage.face.actions import skin_actions
from motiondb.stage.face.curves import ramp
from motiondb.stage.face.paint import skin_colours
from motiondb.stage.face.pieces import Piece
from motiondb.stage.face.shell import COARSENESS, shell_of
from motiondb.stage.person.looks import Looks

FILM_OPACITY = 0.49  # under a half, so that the lids' shade casts no shadow
EYE_GLOW = 0.12  # light scatters in an eye, which is thus never as dark as its socket
LASH_LIGHT = 0.22  # of the brows' colour
NECK_BENDS_MM = (-95.0, -175.0)  # from all with the head to all with the chest, at the neck's axis


@lru_cache(maxsize=24)
def head_surfaces(looks: Looks, level: int = 0) -> tuple[Surface, ...]:
    """Level 0 is for close-ups, and 1 and 2 for heads under about 200 and 60 pixels high.

    The first is the skin. Each has the morphs that move it. Slot 0 is the head, and 1 the chest.
    """
    if level not in range(len(COARSENESS)):
        raise MotiondbError(f"the head's level is {level!r:.40}. Give 0, 1 or 2.")
    shell = shell_of(looks.build, level)
    actions = skin_actions(shell)
    skin = Piece(shell.places, shell.triangles, skin_colours(shell), actions, shell.normals)
    eye = eyeballs.eye_texture(looks.eyes)
    wet = Material(roughness=0.3, glow=(EYE_GLOW,) * 3, textures={"colour": eye, "glow": eye})
    hair = Material(
        _colour(looks.brows), roughness=0.9, textures={"colour": brows.brow_texture()}, blended=True
    )
    fringe = replace(
        hair,
        colour=_colour(looks.brows, LASH_LIGHT),
        textures={"colour": lashes.lash_texture()},
        two_sided=True,
        unlit=True,
    )
    parts = [
        (eyeballs.eyeballs(level), wet),
        (brows.brows(shell), hair),
        (lashes.lashes(shell, actions), fringe),
        (mouth.teeth_and_tongue(level), Material(roughness=0.6)),
        (mouth.cavity(shell, actions), Material(unlit=True, two_sided=True)),
    ]
    if level < 2:
        film = Material((1, 1, 1, FILM_OPACITY), blended=True, unlit=True)
        parts.append((eyeballs.lid_shade(shell, actions), film))
        parts.append((eyeballs.catchlights(), Material(unlit=True)))
    own = skin.surface(Material(_colour(looks.skin), roughness=0.55, skin=True))
    return _on_neck(own, skin), *(piece.surface(material) for piece, material in parts)


def _on_neck(surface: Surface, skin: Piece) -> Surface:
    _, y, z = skin.places.T
    # The neck begins lower under the chin than at the nape.
    chest = ramp(y + 0.55 * (z + 80), *NECK_BENDS_MM)
    chest = np.maximum(chest, ramp(y, -150, -185))
    weights = np.column_stack([1 - chest, chest, 0 * chest, 0 * chest])
    return replace(surface, slots=np.tile([0, 1, 0, 0], (len(chest), 1)), weights=weights)


def _colour(name: str, light: float = 1.0) -> tuple[float, ...]:
    return (*(light * linear(named_colour(name))).tolist(), 1.0)
