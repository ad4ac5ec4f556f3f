"""The body that `--skeleton` names: a file's skeleton, and its character if it has one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from motiondb.errors import warn
from motiondb.files import SCENE_SUFFIXES, PathLike, clip_file, read_bytes
from motiondb.formats.motion_files import Read, open_character, parse
from motiondb.formats.rig_file import given_rig
from motiondb.kernels import Floats
from motiondb.motion import faults, kinematics
from motiondb.motion.motion import Motion
from motiondb.motion.retarget import SAME_BONE_METRES, retarget
from motiondb.motion.rig import Rig
from motiondb.motion.shoeing import on_soles, shod

if TYPE_CHECKING:
    from motiondb.formats.gltf.character import Character


@dataclass(frozen=True)
class Body:
    """`motion` is what to retarget onto. For a character, it is the bind pose."""

    motion: Motion
    character: Character | None = None
    shoe_tips: Mapping[str, Floats] = field(default_factory=dict)

    def performing(self, motion: Motion) -> Motion:
        """`motion` on this body."""
        if self.character is None:
            return retarget(motion, self.motion)
        if (own := self._as_its_own(motion)) is not None:
            return own
        return shod(retarget(motion, self.motion), self.shoe_tips)

    def _as_its_own(self, motion: Motion) -> Motion | None:
        """Motion that was made on this character keeps all that it does, even if bones stretch."""
        own, other = self.motion.skeleton, motion.skeleton
        added = int(len(own) == len(other) + 1 and own.names[0] not in other.names)  # a root bone
        bones = other.parents >= 0
        if own.names[added:] != other.names or not np.allclose(
            own.offsets[added:][bones], other.offsets[bones], atol=SAME_BONE_METRES
        ):
            return None
        worlds = []
        for name in ("world_rotations", "world_positions"):
            root = getattr(self.motion, name)[:, :added].repeat(len(motion), axis=0)
            worlds.append(np.hstack([root, getattr(motion, name)]))
        rotations, translations = kinematics.local(own.parents, *worlds)
        return Motion(own, rotations, translations, motion.fps).with_labels(motion.labels)


def load_body(path: PathLike, rig: Rig | PathLike | None, *, root_bone: bool = False) -> Body:
    """A rig file applies if it names the body's joints. A character may be given a root bone."""
    file = clip_file(path)[0]
    data = read_bytes(file)
    if file.suffix.lower() not in SCENE_SUFFIXES:
        motion = _as_rigged(partial(parse, data, file), rig, file)
        return Body(motion[faults.performed(motion)])
    from motiondb.formats.gltf.root_bone import with_root_bone
    from motiondb.formats.gltf.shoes import shoe_tips

    character = open_character(data, file)
    if root_bone:
        character = with_root_bone(character, _as_rigged(partial(character.read, None), rig, None))
    bound = _as_rigged(partial(character.read, None), rig, file)
    tips = {} if character.source else shoe_tips(character, bound)
    return Body(on_soles(bound, tips), character, tips)


def _as_rigged(read: Read, rig: Rig | PathLike | None, warn_of: PathLike | None) -> Motion:
    if isinstance(rig, Rig):
        return read(rig, None)[0]
    given = given_rig(None, None, rig)
    motion, found = read(Rig(follow=given.follow), None)
    if (given.roles or given.feet) and given.is_for(motion.skeleton):
        motion, found = read(given, None)
    for doubt in found.doubts if warn_of else ():
        warn(doubt, warn_of)
    return motion
