"""Appearance: the built-in person's hair and skin, which have a past of their own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from motiondb.kernels import Floats
from motiondb.motion.skeleton import SIDES, Skeleton
from motiondb.stage.acting.role import Role
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.figures import Figure
from motiondb.stage.hair.physics import Hairdo
from motiondb.stage.person.building import Person
from motiondb.stage.skin.complexion import Complexion
from motiondb.stage.skin.emotions import Feeling


class Appearance:
    """`joints` are (joints, 3, 4) in the world."""

    def __init__(self, role: Role, person: Person, skeleton: Skeleton) -> None:
        self._person = person
        self._shoulders = [skeleton.joint(f"{side}_shoulder") for side in SIDES]
        self._hairdo = Hairdo(role.hair, role.seed) if role.hair else None
        self._complexion = Complexion(head_surfaces(role.looks)[0], role.seed)

    def step(
        self, dt: float, joints: Floats, feeling: Feeling, morphs: Mapping[str, float], wind: Floats
    ) -> None:
        head = self._person.head_space(joints)
        self._complexion.step(dt, head, feeling, morphs)
        if self._hairdo:
            self._hairdo.step(dt, head, joints[self._shoulders, :, 3], wind)

    def on(self, figure: Figure) -> Figure:
        hair = (
            self._hairdo.strands(self._person.head_space(figure.joints[0]))
            if self._hairdo
            else None
        )
        return replace(figure, skin=self._complexion.state(), hair=hair)
