"""The built-in person for any human skeleton: its head, hands and clothes as one model."""

from __future__ import annotations

from dataclasses import dataclass, replace

from motiondb.errors import MotiondbError
from motiondb.formats.colours import linear, named_colour
from motiondb.formats.model import Material, Model, composed
from motiondb.kernels import Floats
from motiondb.motion.motion import Motion
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.mannequin.building import LEVELS
from motiondb.stage.mannequin.fitting import is_human, sample_and_size, standing
from motiondb.stage.mannequin.lofts import surface_of
from motiondb.stage.person import clothes
from motiondb.stage.person.form import Form
from motiondb.stage.person.hands import hands
from motiondb.stage.person.looks import Looks
from motiondb.stage.person.shoes import laces, shoes

CLOTH, LEATHER = Material(roughness=0.9), Material(roughness=0.55)
HANDS = Material(roughness=0.65, skin=True)
# At each of LEVELS: the head's level, and how often the cages are subdivided.
HEAD_LEVELS, CLOTH_STEPS, HAND_STEPS = (2, 2, 1, 0), (0, 0, 1, 2), (0, 0, 1, 2)
LACED_LEVEL, SHOE_SPACING = 2, 0.75  # the spacing is a share of the mannequin's


@dataclass(frozen=True, eq=False)
class Person:
    """`head_matrix` (3, 4) takes head space into the frame of the joint `head`, with a scale."""

    model: Model
    head: int
    head_matrix: Floats

    def head_space(self, joints: Floats) -> Floats:
        """(3, 4): from head space into the world, where its `joints` (joints, 3, 4) are."""
        return composed(joints[self.head], self.head_matrix)


def person_of(motion: Motion, looks: Looks) -> Person:
    """Its soles are at height 0 where the feet of `motion` stand flat."""
    motion, size = sample_and_size(motion)
    if not is_human(motion, size):
        cause = "the built-in person needs a skeleton with two arms and two legs that we know."
        raise MotiondbError(f"{cause} Name its roles with --rig, or show it on the mannequin.")
    pose, ankle_height = standing(motion, size)
    form = Form(pose, size, ankle_height, looks.build)
    skin, top, trousers, leather = (
        linear(named_colour(name)) for name in (looks.skin, looks.top, looks.trousers, looks.shoes)
    )
    neck = head_surfaces(looks, 0)[0]
    cages = (
        (clothes.top(form, neck).nets(2), CLOTH_STEPS, CLOTH, top),
        (clothes.trousers(form).nets(2), CLOTH_STEPS, CLOTH, trousers),
        (hands(form).nets(2), HAND_STEPS, HANDS, skin),
    )
    lofts = list(shoes(form, leather, trousers / 2))
    laced = [*lofts, *laces(form, leather)]
    model, limit = None, 0.0
    for at, (spacing, pixels) in enumerate(LEVELS):
        head = head_surfaces(looks, HEAD_LEVELS[at])
        surfaces = (
            *(replace(own, slots=own.slots + form.head_slot) for own in head),
            *(nets[steps[at]].surface(look, colour) for nets, steps, look, colour in cages),
            surface_of(
                laced if at >= LACED_LEVEL else lofts, SHOE_SPACING * spacing, size, LEATHER
            ),
        )
        morphs = {name: 0.0 for own in head for name in own.morphs}
        model, limit = Model(surfaces, form.joints, form.matrices, morphs, model, limit), pixels
    assert model is not None
    return Person(model, form.head, form.matrices[form.head_slot])
