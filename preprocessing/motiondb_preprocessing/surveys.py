"""What a build must know of every source before it can prepare any.

Hours of motion do not fit in memory, so a file is read once for this and once more to be prepared.
A database keeps its surveys, and an update parses only the files whose hash has changed.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from motiondb.errors import MotiondbError, held_warnings
from motiondb.files import SCENE_SUFFIXES, clip_file
from motiondb.kernels import Floats
from motiondb.motion import posture
from motiondb.motion.rig import Rig
from motiondb.motion.skeleton import Skeleton
from motiondb.progress import listening
from motiondb_preprocessing.entries import Entry, Source, entries_of

VERSION = 3  # raise this when surveys or clips come out differently, so that an update redoes them
MOST_DEFAULT_FPS = 60.0
FILE = "\0"  # stands for the file's path in a message, so that it holds wherever the file is


@dataclass(frozen=True)
class Survey:
    """Of one clip. `joints`, `body` and `reading` are digests."""

    name: str
    sha256: str
    flags: str  # a digest of how it was to be read
    frames: int
    fps: float
    up: str
    up_assumed: bool
    joints: str  # their names and parents
    body: str  # those, with the units, axes and bones
    reading: str  # what it is beyond its file's bytes
    doubts: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class Asked:
    """A file to read, by its absolute path, and how."""

    name: str
    path: Path
    rig: Rig
    fps: float | None
    only: str | None = None  # the name of the one clip that is wanted

    @cached_property
    def flags(self) -> str:
        return digest([VERSION, self.rig, self.fps])

    @cached_property
    def size(self) -> int:
        """The file's bytes, or 0 if it is gone."""
        with suppress(OSError):
            return clip_file(self.path)[0].stat().st_size
        return 0

    def unnamed(self, message: object) -> str:
        return str(message).replace(str(clip_file(self.path)[0]), FILE)


@dataclass(frozen=True)
class Surveyed:
    """`source` is kept only from a scene, which may take Blender to open."""

    asked: Asked
    survey: Survey
    source: Source | None = None

    @property
    def path(self) -> Path:
        return self.source.path if self.source else self.asked.path

    def read(self) -> Source:
        if self.source:
            return self.source
        with held_warnings(), listening(lambda *_: None):
            source = Entry(self.survey.name, self.asked.path).read(self.asked.rig, self.asked.fps)
        if source.sha256 != self.survey.sha256:
            raise MotiondbError(
                "the file changed while it was being read. Build again.", source.path
            )
        return source


@dataclass(frozen=True)
class Failed:
    """A file or clip that cannot be used. `message` names the file as FILE."""

    message: str


def survey_files(files: Sequence[Asked]) -> list[list[Surveyed | Failed]]:
    """One task: the clips of each file."""
    return [_survey_file(asked) for asked in files]


def _survey_file(asked: Asked) -> list[Surveyed | Failed]:
    results: list[Surveyed | Failed] = []
    scene = clip_file(asked.path)[0].suffix.lower() in SCENE_SUFFIXES
    with held_warnings() as said, listening(lambda *_: None):
        try:
            entries = entries_of(asked.name, asked.path)
        except MotiondbError as error:
            return [Failed(asked.unnamed(error))]
        for entry in (entry for entry in entries if asked.only in (None, entry.name)):
            try:
                source = entry.read(asked.rig, asked.fps)
                survey = _survey(source, asked, list(map(asked.unnamed, said)))
                results.append(Surveyed(asked, survey, source if scene else None))
            except MotiondbError as error:
                results.append(Failed(asked.unnamed(error)))
            said.clear()
    return results


def _survey(source: Source, asked: Asked, warnings: Sequence[str]) -> Survey:
    motion, skeleton = source.motion, source.motion.skeleton
    bones = posture.rest_pose(motion).translations[0, skeleton.pelvis + 1 :].round(4) + 0.0
    whole = not source.name.lower().endswith(".bvh")  # it may refer to other files
    return Survey(
        source.name,
        source.sha256,
        asked.flags,
        len(motion),
        motion.fps,
        skeleton.space.up,
        source.found.basis["up"] == "assumed",
        joints_digest(skeleton),
        digest([skeleton.names, skeleton.space], [bones]),
        digest([skeleton.space, skeleton.roles], [motion.rotations, motion.translations] * whole),
        list(source.found.doubts),
        warnings,
    )


def digest(facts: object, arrays: Iterable[Floats] = ()) -> str:
    own = hashlib.sha256(repr(facts).encode())
    for array in arrays:
        own.update(array.round(6).tobytes())
    return own.hexdigest()[:32]


def joints_digest(skeleton: Skeleton) -> str:
    return digest([skeleton.names, skeleton.parents.tolist()])


def with_agreed_ups(clips: Sequence[Surveyed]) -> list[Asked]:
    """A file whose up axis is unclear, as when it only lies down, takes its rig's usual one."""
    ups: dict[str, Counter[str]] = {}
    for survey in (clip.survey for clip in clips if not clip.survey.up_assumed):
        ups.setdefault(survey.joints, Counter())[survey.up] += 1
    again = []
    for asked, survey in ((clip.asked, clip.survey) for clip in clips):
        if survey.up_assumed and survey.joints in ups:
            up, rig = ups[survey.joints].most_common(1)[0][0], asked.rig
            agreed = replace(rig, up=up, otherwise=replace(rig.otherwise or Rig(), up=up))
            again.append(replace(asked, rig=agreed, only=survey.name))
    return again


def usual_fps(clips: Sequence[Surveyed]) -> float:
    counts = Counter(clip.survey.fps for clip in clips)
    return min(max(counts, key=lambda fps: (counts[fps], fps)), MOST_DEFAULT_FPS)


def usual_body(clips: Sequence[Surveyed]) -> Surveyed:
    """The longest clip of the skeleton that has the most frames."""
    bodies: dict[str, list[Surveyed]] = {}
    for clip in clips:
        bodies.setdefault(clip.survey.body, []).append(clip)
    usual = max(bodies.values(), key=lambda same: sum(clip.survey.frames for clip in same))
    return max(usual, key=lambda clip: clip.survey.frames)
