"""Character: a document's joints as a skeleton, and its clips as motions.

A joint's frame is its node's, turned so that no rotation is the bind pose, as in BVH. Both ways
go through world transforms, so scales, still parents and rehung limbs need no special case.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats import settling
from motiondb.formats.gltf import joints
from motiondb.formats.gltf.clips import MAX_PLAYED_POSES, Target, distinct, find_clips, frame_times
from motiondb.formats.gltf.document import Document, trusting
from motiondb.formats.gltf.nodes import Frame, Nodes
from motiondb.formats.gltf.provenance import read_note
from motiondb.kernels import Floats
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion, in_source_space, in_space
from motiondb.motion.rig import SAMPLE_FRAMES, Detection, Rig, body_size
from motiondb.motion.skeleton import MAX_JOINTS, Skeleton
from motiondb.motion.space import Space

ROUNDING_METRES = 2e-5  # single precision, after a trip through another program
SAME_POSE_METRES = 1e-3
# glTF is in metres, and that is believed unless it makes a body this many times too large or small.
UNLIKELY_SIZE = 8.0


class Character:
    """`bound` is the bind pose, in the file's own units and axes.

    If motiondb wrote the file, `source` is the space of the motion that it was made from.
    """

    def __init__(self, document: Document) -> None:
        self.document, self.path = document, document.path
        with trusting(self.path):
            self.nodes, self.clips = Nodes(document), find_clips(document)
            animated = {node for clip in self.clips.values() for node, _ in clip.samplers}
            found = joints.find_joints(document, self.nodes, animated)
            if not 0 < len(found) <= MAX_JOINTS:
                cause = f"{len(found):,} joints, over the limit of {MAX_JOINTS:,}"
                remedy = "Export one character with its skeleton."
                raise MotiondbError(
                    f"it has {cause if found else 'no joints'}. {remedy}", self.path
                )
            self.clips = {  # and not those that move only a camera or a prop
                name: clip
                for name, clip in self.clips.items()
                if not {node for node, _ in clip.samplers}.isdisjoint(found)
            }
            self.source: Space | None = None
            if not self._take_note(found):
                self._take_bind_pose(found)

    def read(self, clip: str | None, rig: Rig, fps: float | None) -> tuple[Motion, Detection]:
        """A clip, or with None the bind pose. All have one skeleton."""
        found = self._detected(rig)
        with trusting(self.path):
            motion = self.bound if clip is None else self._played(clip)
            motion = self._as_source(replace(motion, fps=fps or motion.fps))
            return in_space(motion, found.skeleton), found

    def in_file_space(self, motion: Motion) -> Motion:
        """The inverse of what `read` does to units and axes."""
        return motion if self.source else in_source_space(motion)

    def _as_source(self, motion: Motion) -> Motion:
        return in_source_space(motion) if self.source else motion

    def _detected(self, rig: Rig) -> Detection:
        """From the bind pose, and from the first clip as well if names tell nothing."""
        sample = self._as_source(self.bound)
        found = settling.detected(sample, rig, self.path, self.source)
        if self.clips and found.basis["roles"] != "names":
            with trusting(self.path):
                played = self._as_source(self._played(next(iter(self.clips)), SAMPLE_FRAMES))
            rotations, translations = (
                np.vstack([getattr(one, name) for one in (played, sample)])
                for name in ("rotations", "translations")
            )
            sample = Motion(sample.skeleton, rotations, translations, sample.fps)
            found = settling.detected(sample, rig, self.path, self.source)
        if self.source:
            return found
        size = body_size(found.skeleton, sample)
        likely = not found.skeleton.roles or 1 / UNLIKELY_SIZE < size < UNLIKELY_SIZE
        standing = found.basis["up"] != "assumed"
        stated = Space(
            1.0 if likely else found.skeleton.space.metres,
            found.skeleton.space.up if standing else "y",
        )
        own = settling.detected(sample, rig, self.path, stated)
        if not likely and own.basis["units"] != "given":
            doubt = f"in metres it is {size:.3g} times an adult's size, so its unit is taken to be"
            doubts = *own.doubts, f"{doubt} {stated.unit_name}. Give --units if that is wrong."
            return replace(own, basis={**own.basis, "units": found.basis["units"]}, doubts=doubts)
        return own

    def _take_note(self, found: list[int]) -> bool:
        """Go by motiondb's own note, if the file still has the joints and the pose in it."""
        if (note := read_note(self.nodes.items)) is None:
            return False
        (pose, names), items = note, self.nodes.items
        skinned = joints.skin_joints(self.document) or found
        named = {items[node].get("name"): node for node in skinned}
        if named.keys() != set(names):
            return False
        self.joints = [named[name] for name in names]
        turns, places = self._world(self.nodes.frames(self.joints, {}))
        if not np.abs(places - pose.world_positions).max() < SAME_POSE_METRES:
            return False
        self.turns = rot.multiply(rot.inverse(pose.world_rotations[0]), turns[0])
        self.bound, self.source = pose, pose.skeleton.space
        return True

    def _take_bind_pose(self, found: list[int]) -> None:
        nodes = self.nodes
        names = distinct(
            [str(nodes.items[node].get("name") or f"joint_{node}") for node in found], "joint"
        )
        named = dict(zip(found, names, strict=True))
        parents = joints.hierarchy(nodes, named)
        self.joints, numbers = list(parents), {node: at for at, node in enumerate(parents)}
        tips = joints.tips(nodes, numbers)
        shown = nodes.frames([*parents, *tips.values()], {})
        bound = nodes.frames(parents, joints.bind_pose(self.document, nodes))
        (self.turns,), _ = self._world(bound)

        def offset(node: int, parent: int) -> Floats:
            if parent < 0:
                return shown[node].place[0]
            undo = rot.multiply(self.turns[numbers[parent]], rot.inverse(shown[parent].turn))
            return rot.rotate(undo, shown[node].place - shown[parent].place)[0]

        ends = ((numbers[j], tuple(offset(tip, j).tolist())) for j, tip in tips.items())
        skeleton = Skeleton(
            tuple(named[node] for node in parents),
            np.array([numbers.get(parent, -1) for parent in parents.values()]),
            np.array([offset(*pair) for pair in parents.items()]),
            end_sites=tuple(
                end for end in ends if end[0] not in {numbers.get(p) for p in parents.values()}
            ),
        )
        rotations = np.tile(rot.IDENTITY, (1, len(skeleton), 1))
        self.bound = Motion(skeleton, rotations, skeleton.offsets[None], 30.0)

    def _world(self, frames: Mapping[int, Frame], count: int = 1) -> tuple[Floats, Floats]:
        """The turns and places of the joints' nodes, (count, joints, ...)."""
        turns, places = (
            np.empty((count, len(self.joints), 4)),
            np.empty((count, len(self.joints), 3)),
        )
        for joint, node in enumerate(self.joints):
            turns[:, joint], places[:, joint] = frames[node].turn, frames[node].place
        return turns, places

    def _played(self, name: str, most: int | None = None) -> Motion:
        clip, skeleton = self.clips[name], self.bound.skeleton
        curves = clip.curves(self.document, self.nodes.with_ancestors(self.joints))
        start, count, fps = frame_times(list(curves.values()), clip.fps)
        if count > (allowed := MAX_PLAYED_POSES // len(skeleton)):
            cause = f"'{name}' has over {allowed:,} frames, the limit for {len(skeleton)} joints."
            raise MotiondbError(f"{cause} Split the clip.", self.path)
        times = start + np.arange(0, count, -(-count // (most or count))) / fps
        moved: dict[Target, Floats] = {key: curve.at(times) for key, curve in curves.items()}
        turns, places = self._world(self.nodes.frames(self.joints, moved), len(times))
        turns = rot.multiply(turns, rot.inverse(self.turns))
        rotations, translations = kinematics.local(skeleton.parents, turns, places)
        # A bone that only rounding moves needs no channel, and no storage in a database.
        size = 1 if self.source else body_size(skeleton, self.bound)
        # It adds up along a limb, so it grows only with a unit that is no metre, not for a giant.
        rounding = ROUNDING_METRES * (size if size >= UNLIKELY_SIZE else min(size, 1))
        for still in (translations[0].copy(), self.bound.translations[0], skeleton.offsets):
            rigid = np.abs(translations - still).max(axis=0) < rounding
            translations[:, rigid] = still[rigid]
        if not np.abs(places).max() < 1e9:
            raise ValueError("a joint is out of all range")
        return Motion(skeleton, rot.continuous(rotations), translations, fps)
