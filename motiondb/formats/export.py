"""`save`: from motion to a file, on the body, at the rate and with the root that are asked for."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from motiondb.errors import MotiondbError, require_between, warn
from motiondb.files import (
    SCENE_SUFFIXES,
    PathLike,
    check_output,
    replacing,
    require_paths,
    sidecar_beside,
)
from motiondb.formats.bodies import Body, load_body
from motiondb.formats.bvh_writer import write_bvh
from motiondb.motion.laps import resample_loop, retarget_loop
from motiondb.motion.motion import Motion, require_motion
from motiondb.motion.resample import FPS_LIMITS, resample_performance
from motiondb.motion.rig import Rig, body_size
from motiondb.motion.root_motion import require_mode, with_root_motion
from motiondb.motion.space import Space

if TYPE_CHECKING:
    from motiondb.formats.gltf.character import Character
    from motiondb.formats.model import Model

SUFFIXES = (".bvh", ".glb", ".npz", ".fbx", ".x3d")


def save(
    motion: Motion,
    path: PathLike,
    *,
    skeleton: PathLike | None = None,
    rig: PathLike | None = None,
    fps: float | None = None,
    root_motion: str = "keep",
    sidecar: bool = False,
) -> None:
    """Write .bvh, .glb, .npz, .fbx or .x3d. A failure keeps the old file.

    `skeleton` is a file to retarget onto, and `rig` a rig file for it. A .glb, .fbx or .x3d has
    that file's character if there is one, and otherwise a mannequin. `root_motion` is keep, bake
    (into a root bone) or remove. `sidecar` writes the labels beside it, as JSON.

    Retargeting scales the travel with the body. To keep to a path or to marks, give `query` the
    same `skeleton`.
    """
    require_motion(motion)
    export = Export(skeleton, rig, fps, root_motion, sidecar)
    export.check(Path(path))
    export.write({Path(path).stem: export.prepared(motion)}, Path(path))


@dataclass(frozen=True)
class Export:
    """The options of `save`."""

    skeleton: PathLike | None = None
    rig: PathLike | None = None
    fps: float | None = None
    root_motion: str = "keep"
    sidecar: bool = False
    read_as: Rig | None = None  # if the skeleton's file is also the source: how that was read

    def __post_init__(self) -> None:
        require_mode(self.root_motion)
        require_paths(skeleton=self.skeleton, rig=None if isinstance(self.rig, Rig) else self.rig)
        if self.fps is not None:
            require_between("--fps", self.fps, *FPS_LIMITS, "frames/s")

    def check(self, path: Path) -> None:
        """Refuse an output that cannot be written, before any work is done."""
        if check_output(path, SUFFIXES, filter(None, [self.skeleton])) == ".fbx":
            from motiondb.formats.fbx import require_blender

            require_blender(path)
        if self.sidecar:
            check_output(sidecar_beside(path), (".json",))

    @cached_property
    def body(self) -> Body | None:
        if self.skeleton is None:
            return None
        return load_body(
            self.skeleton, self.read_as or self.rig, root_bone=self.root_motion == "bake"
        )

    def scale(self, motion: Motion) -> float:
        """How much larger the written body is, and so its travel, than that of `motion`."""
        body = self.body.motion if self.body else motion
        return body_size(body.skeleton, body) / body_size(motion.skeleton, motion)

    def prepared(self, motion: Motion) -> Motion:
        loop = motion.labels is not None and motion.labels.loop  # its two ends must stay alike
        if self.body is not None:
            motion = (
                retarget_loop(motion, self.body.performing)
                if loop
                else self.body.performing(motion)
            )
        if self.fps is not None:
            motion = (resample_loop if loop else resample_performance)(motion, self.fps)
        return with_root_motion(motion, self.root_motion)

    def write(self, clips: Mapping[str, Motion], path: Path, like: Motion | None = None) -> None:
        """Write prepared clips. A mannequin is bound as for `like`, so that files can share it."""
        first, suffix = next(iter(clips.values())), path.suffix.lower()
        space = first.skeleton.space
        if len(clips) > 1 and suffix not in SCENE_SUFFIXES:
            raise MotiondbError(
                f"a {suffix} holds one clip. Name a folder, a .glb, an .fbx or an .x3d.", path
            )
        self._mind_sidecar(path)
        # Both are whole before either replaces a file.
        with ExitStack() as drafts:
            with drafts.enter_context(replacing(path)).open("wb") as stream:
                if suffix == ".bvh":
                    write_bvh(first, stream)
                elif suffix == ".npz":
                    from motiondb.formats.npz import write_npz

                    write_npz(first, stream)
                elif suffix == ".x3d":
                    from motiondb.formats.x3d.writing import write_x3d

                    write_x3d(clips, *self._humanoid(first, like), stream)
                    space = Space()
                else:
                    data, space = self._scene(clips, path, like)
                    stream.write(data)
            if self.sidecar:
                from motiondb.formats.sidecar import sidecar_text

                draft = drafts.enter_context(replacing(sidecar_beside(path)))
                draft.write_bytes(sidecar_text(clips, space, path.name).encode())

    def _mind_sidecar(self, path: Path) -> None:
        """Outputs that differ only in their extension share a sidecar's name."""
        if (beside := sidecar_beside(path)).is_file():
            from motiondb.formats.sidecar import sidecar_owner

            if (owner := sidecar_owner(beside)) == path.name and not self.sidecar:
                warn(f"it is of an earlier {owner}. Remove it, or give --sidecar.", beside)
            elif self.sidecar and owner not in (None, path.name):
                warn(
                    f"it was of {owner}, and is now of {path.name}. Give them different names.",
                    beside,
                )

    def _scene(
        self, clips: Mapping[str, Motion], path: Path, like: Motion | None
    ) -> tuple[bytes, Space]:
        """A GLB or FBX, and the units and axes that it is in."""
        from motiondb.formats.gltf.writer import glb_bytes

        first = next(iter(clips.values()))
        if (character := self.body.character if self.body else None) is None:
            character = self._mannequin(first, like)
        data = glb_bytes(character, clips)
        if path.suffix.lower() == ".fbx":
            from motiondb.formats.fbx import fbx_of_glb

            data = fbx_of_glb(data, first.fps, path)
        return data, Space() if character.source else first.skeleton.space

    def _humanoid(self, first: Motion, like: Motion | None) -> tuple[Model, Motion]:
        """What an X3D shows, and the pose that it is stored in."""
        from motiondb.formats.gltf.meshes import character_model
        from motiondb.formats.x3d.writing import arms_down

        body, skeleton = self.body, first.skeleton
        if body and body.character and body.character.document.all("meshes"):
            metres = 1.0 if body.character.source else body.motion.skeleton.space.metres
            return character_model(body.character, metres), replace(body.motion, skeleton=skeleton)
        mannequin = self._mannequin(first, like)
        rest = replace(mannequin.bound, skeleton=skeleton)
        return character_model(mannequin, 1.0), arms_down(rest)

    def _mannequin(self, first: Motion, like: Motion | None) -> Character:
        from motiondb.formats.gltf.mannequin import mannequin_for

        like = self.body.motion if self.body else like
        if like is not None and self.root_motion == "bake":
            like = with_root_motion(like, "bake")
        alike = like is not None and like.skeleton.same_joints(first.skeleton)
        return mannequin_for(like if like and alike else first)
