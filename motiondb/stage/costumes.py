"""Costume: a user's character, made to fit a motion."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from motiondb.errors import MotiondbError, first_few, held_warnings, warn
from motiondb.files import SCENE_SUFFIXES, PathLike, clip_file
from motiondb.formats.bodies import Body, load_body
from motiondb.formats.model import Model
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb.stage.person.looks import Looks

PERSON = "person"


@dataclass(frozen=True, eq=False)
class Costume:
    """A character file's body, and its meshes."""

    body: Body
    model: Model
    path: PathLike

    @classmethod
    def load(cls, path: PathLike, rig: PathLike | None) -> Costume:
        from motiondb.formats.gltf.meshes import character_model

        if clip_file(path)[0].suffix.lower() not in SCENE_SUFFIXES:
            raise MotiondbError("this is no character. Give a .glb, .gltf, .fbx or .x3d.", path)
        body = load_body(path, rig)
        character = body.character
        assert character is not None
        metres = 1.0 if character.source else body.motion.skeleton.space.metres
        return cls(body, character_model(character, metres), path)

    def wearing(self, motion: Motion) -> tuple[Motion, Model]:
        """`motion` on this body, which is made as large as the motion's own."""
        body, skeleton = self.body, self.body.motion.skeleton
        if not (skeleton.roles and motion.skeleton.roles) and set(skeleton.names).isdisjoint(
            motion.skeleton.names
        ):
            cause = "it has no joint in common with the motion, by role or by name."
            raise MotiondbError(f"{cause} Name its roles with --rig.", self.path)
        with held_warnings():  # of fingers that hold still, which is plain to see
            own = body.performing(motion)
        limbs = (f"{side}_{part}" for side in SIDES for part in (*LEG, *ARM))
        if lacking := [r for r in limbs if r in motion.skeleton.roles and r not in skeleton.roles]:
            warn(
                f"it has no {first_few(lacking, 4)} that we know. Name them with --rig.", self.path
            )
        factor = body_size(motion.skeleton, motion) / body_size(own.skeleton, own)
        skeleton = own.skeleton.scaled(factor, own.skeleton.space)
        sized = Motion(skeleton, own.rotations, own.translations * factor, own.fps)
        return sized, self.model.scaled(factor)


def costume_of(character: PathLike, rig: PathLike | None) -> Costume | Looks:
    """A character file or, if there is no file of that name, the built-in person."""
    if os.fspath(character) == PERSON and not Path(character).is_file():
        return Looks()
    return Costume.load(character, rig)
