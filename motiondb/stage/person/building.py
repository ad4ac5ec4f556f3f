"""The built-in person for any human skeleton: its head, hands and clothes as one model."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.colours import linear, named_colour
from motiondb.formats.model import Material, Model, composed, undone
from motiondb.kernels import Floats
from motiondb.motion import faults, posture
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import SIDES
from motiondb.stage.face import landmarks
from motiondb.stage.mannequin.anatomy import Anatomy
from motiondb.stage.mannequin.building import LEVELS
from motiondb.stage.mannequin.fitting import is_human, standing
from motiondb.stage.mannequin.lofts import surface_of
from motiondb.stage.person.looks import Looks

HEAD_LEVELS = (2, 2, 1, 0)  # at each of LEVELS


@dataclass(frozen=True, eq=False)
class Person:
    """`head_matrix` (3, 4) takes head space into the frame of the joint `head`, with a scale."""

    model: Model
    head: int
    head_matrix: Floats


def person_of(motion: Motion, looks: Looks) -> Person:
    """Its soles are at height 0 where the feet of `motion` stand flat."""
    from motiondb.stage.face.head import head_surfaces

    motion = motion[faults.performed(motion)].sampled(posture.SAMPLE_FRAMES)
    size, count = body_size(motion.skeleton, motion), len(motion.skeleton)
    if not is_human(motion, size):
        cause = "the built-in person needs a skeleton with two arms and two legs that we know."
        raise MotiondbError(f"{cause} Name its roles with --rig, or show it on the mannequin.")
    pose, ankle_height = standing(motion, size)
    fit = Anatomy(pose, size, ankle_height)
    lofts = [*fit._trunk(), *(own for s in SIDES for own in (*fit._leg(s), *fit._arm(s)))]
    lofts = [replace(loft, colour=tuple(linear(named_colour(looks.top)))) for loft in lofts]
    eyes = fit.chin() + fit.size * np.array([0, -landmarks.CHIN[1], 0.068])
    matrices = undone(pose.world_rotations[0], pose.world_positions[0])
    own = composed(matrices[[fit.head, fit.chest]], np.column_stack([fit.size * np.eye(3), eyes]))
    joints, matrices = np.array([*range(count), fit.head, fit.chest]), np.vstack([matrices, own])
    model, limit = None, 0.0
    for (spacing, pixels), level in zip(LEVELS, HEAD_LEVELS, strict=True):
        head = [replace(s, slots=s.slots + count) for s in head_surfaces(looks, level)]
        morphs = {name: 0.0 for surface in head for name in surface.morphs}
        surfaces = (*head, surface_of(lofts, spacing, size, Material(roughness=0.9)))
        model, limit = Model(surfaces, joints, matrices, morphs, model, limit), pixels
    assert model is not None
    return Person(model, fit.head, own[0])
