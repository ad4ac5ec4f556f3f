"""Opening a command's inputs. In a batch, a worker reads a file once for all its jobs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motiondb.errors import MotiondbError, require_between, warn
from motiondb.files import SCENE_SUFFIXES, clip_file, piece_file, plan_beside, read_bytes
from motiondb.formats.motion_files import Read, chosen_clip, clips_in, open_character
from motiondb.formats.rig_file import given_rig
from motiondb.joins.excerpts import Excerpt, read_excerpt
from motiondb.motion.motion import FPS_RANGE, Motion
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retargeted
from motiondb.motion.rig import Detection, Rig, body_size
from motiondb_cli.remembering import MEMORY, MOST_BYTES, size_of_motion

if TYPE_CHECKING:
    from motiondb.database.database import Database
    from motiondb.joins.stitched import Stitched
    from motiondb.plan.plan import Plan

MOST_DATABASES = 8  # fill half of the memory: they are mapped, so their size says little
# An adult's joints are on average this near to those of its plan. On another rig they are further,
# as the character's bind pose and shoes are not known here.
SAME_METRES, RETARGETED_METRES = 0.01, 0.025


@dataclass(frozen=True)
class Reader:
    """The flags that say how motion files are read."""

    units: str | None = None
    up: str | None = None
    rig: Path | None = None
    source_fps: float | None = None

    def __post_init__(self) -> None:
        self.given  # noqa: B018 (a bad flag is refused before any file is read)
        if self.source_fps is not None:
            require_between("--source-fps", self.source_fps, *FPS_RANGE)

    @cached_property
    def given(self) -> Rig:
        flags = self.units, self.up, self.rig
        return MEMORY.get(("rig", flags), [self.rig], lambda: given_rig(*flags), lambda _: 0)

    def clips(self, path: Path) -> dict[str, Path]:
        """The path of each clip that `path` stands for, by the clip's name."""
        file, wanted = clip_file(path)
        names = list(_clips(file))
        names = names if wanted is None else [chosen_clip(names, wanted, file)]
        return {name: file.with_name(f"{file.name}#{name}") if name else file for name in names}

    def detected(self, path: Path) -> tuple[Motion, Detection]:
        file, wanted = clip_file(path)
        name = chosen_clip(list(reads := _clips(file)), wanted, file)
        return MEMORY.get(
            ("motion", self, file, name),
            [file, self.rig],
            lambda: reads[name](self.given, self.source_fps),
            lambda read: size_of_motion(read[0]),
        )

    def overview(self, path: Path) -> tuple[Motion, Detection, dict[str, Motion] | None]:
        """For a whole character: its first clip or else its bind pose, and all its clips."""
        if path.suffix.lower() not in SCENE_SUFFIXES:
            return *self.detected(path), None
        character = open_character(read_bytes(path), path)
        own = {name: character.read(name, self.given, self.source_fps) for name in character.clips}
        first = next(iter(own.values()), None) or character.read(None, self.given, None)
        return *first, {name: motion for name, (motion, _) in own.items()}

    def load(self, path: Path) -> Motion:
        motion, found = self.detected(path)
        for doubt in found.doubts:
            warn(doubt, path)
        return motion

    def piece(self, text: str) -> Plan | Excerpt:
        """A plan, a motion file, or a range of one."""
        if text.lower().endswith(".json"):
            return _plan(Path(text))
        return read_excerpt(text, self.load)

    def blocking(self, text: str) -> Motion:
        """As `motion`, but a pose that is held at an end is meant, unless it is a single frame."""
        piece = self.piece(text)
        if not isinstance(piece, Excerpt):
            return _played(piece)
        whole = range(len(piece.motion))[piece.start : piece.stop]
        first = piece.frames.start if piece.frames.start - whole.start == 1 else whole.start
        return piece.motion[first : whole.stop]

    def motion(self, text: str) -> Motion:
        """A piece on its own, without calibration frames at its open ends."""
        piece = self.piece(text)
        return piece.motion[piece.frames] if isinstance(piece, Excerpt) else _played(piece)


def stitched(
    pieces: Sequence[Plan | Excerpt],
    method: str | None,
    window: float | None,
    trim: float,
    no_foot_planting: bool,
    *,
    loop: bool = False,
) -> Stitched:
    from motiondb.joins.stitcher import stitch_explained

    planting = False if no_foot_planting else None
    return stitch_explained(
        pieces,
        trim_seconds=trim,
        loop=loop,
        method=method,
        window_seconds=window,
        foot_planting=planting,
    )


def origin_of(motion: Motion, path: Path) -> Plan | None:
    """The plan beside a whole motion file, if it still gives that motion."""
    if not path.exists() or not (beside := plan_beside(path)).exists():
        return None
    try:
        plan = _plan(beside)
        played = _played(plan)
        planned = resample(retargeted(played, motion)[0], motion.fps).world_positions
    except MotiondbError as error:
        warn(f"{error} The motion is shown without its plan.")
        return None
    own, same_rig = motion.world_positions, played.skeleton.same_joints(motion.skeleton)
    most = (SAME_METRES if same_rig else RETARGETED_METRES) * body_size(motion.skeleton, motion)
    if own.shape == planned.shape and np.abs(own - planned).mean() < most:
        return plan
    warn("this plan gives another motion, so the motion is shown without it.", beside)
    return None


def files_of(*pieces: str | Path | None) -> list[Path]:
    return [piece_file(str(piece))[0] for piece in pieces if piece]


def is_database(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".h5", ".hdf5")


def database(path: Path) -> Database:
    from motiondb.database.store import open_database

    key = "database", os.path.realpath(path)  # each plan names it from its own folder
    share = MOST_BYTES // 2 // MOST_DATABASES
    return MEMORY.get(key, [path], lambda: open_database(path), lambda _: share)


def _clips(path: Path) -> dict[str, Read]:
    return MEMORY.get(
        ("clips", path),
        [path],
        lambda: clips_in(read_bytes(path), path),
        lambda _: path.stat().st_size,
    )


def _plan(path: Path) -> Plan:
    from motiondb.plan.plan_file import read_plan

    return read_plan(path, database)


def _played(plan: Plan) -> Motion:
    from motiondb.joins.stitcher import stitch

    return stitch(plan)
