"""`build`: the stages in order, and the database that they fill."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from motiondb.database import features
from motiondb.database.database import Clip, Database
from motiondb.errors import MotiondbError, require_between, warn
from motiondb.files import PathLike, read_bytes
from motiondb.formats.motion_files import parse
from motiondb.formats.rig_file import given_rig
from motiondb.kernels import Floats
from motiondb.motion import faults, posture
from motiondb.motion.mirror import Symmetry
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Rig, body_size
from motiondb_preprocessing.clips import Prepared, prepare
from motiondb_preprocessing.sources import find_files, read_source, usual_body, usual_fps
from motiondb_preprocessing.transitions import estimate_graph, segment_frames

Progress = Callable[[str, int, int], None]
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def build(
    *sources: PathLike,
    mirror: bool = False,
    fps: float | None = None,
    skeleton: PathLike | Motion | None = None,
    units: str | float | None = None,
    up: str | None = None,
    rig: PathLike | None = None,
    source_fps: float | None = None,
    strict: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Database:
    """Make a database from motion files and folders of them.

    `fps` defaults to the sources' most common rate, at most 60, and `skeleton` to the one with the
    most frames. `units`, `up`, `rig` and `source_fps` are as for `motiondb.load`. A file that
    cannot be used is skipped with a warning, or is an error if `strict`. `progress` is called with
    a stage's name, how much of it is done, and its size.
    """
    if fps is not None:
        require_between("the frame rate", fps, 10, 240, "frames/s")
    if jobs is not None:
        require_between("the number of jobs", jobs, 1, 1024)
    given, files = given_rig(units, up, rig), find_files(sources)
    if skeleton is not None and not isinstance(skeleton, Motion):
        skeleton, _ = parse(read_bytes(skeleton), skeleton, Rig(), None)
    run = _Stages(jobs or os.cpu_count() or 1, strict, progress or (lambda *_: None))

    read = run.each(
        "Reading", lambda name: read_source(name, files[name], given, source_fps), files
    )
    doubts = {doubt: source.path for source in reversed(read) for doubt in source.found.doubts}
    for doubt, path in doubts.items():
        run.note(f"{path}: {doubt}")
    rate = fps or max(usual_fps(read), 10.0)
    body = usual_body(read) if skeleton is None else skeleton[faults.performed(skeleton)]
    body = body.sampled(posture.SAMPLE_FRAMES)
    symmetry = Symmetry.of(body) if mirror else None
    least = segment_frames(rate) + 1
    groups = run.each(
        "Preparing", lambda source: prepare(source, body, rate, symmetry, least), read
    )
    run.progress("Linking", 0, 1)
    db = _assemble([clip for group in groups for clip in group], body, rate, run.notes)
    run.progress("Linking", 1, 1)
    return db


@dataclass
class _Stages:
    jobs: int
    strict: bool
    progress: Progress
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)
        warn(text)

    def each(
        self, stage: str, work: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> list[_Result]:
        """Kernels release the interpreter's lock, so threads work side by side."""
        results, errors = [], []
        pool = ThreadPoolExecutor(self.jobs)
        try:
            futures = [pool.submit(work, item) for item in items]
            for done, future in enumerate(futures):
                self.progress(stage, done, len(futures))
                try:
                    results.append(future.result())
                except MotiondbError as error:
                    if self.strict:
                        raise
                    errors.append(error)
        finally:
            pool.shutdown(cancel_futures=True)
        if not results:
            raise errors[0]
        for skipped in errors:
            self.note(f"skipped {skipped}")
        return results


def _assemble(parts: Sequence[Prepared], body: Motion, fps: float, notes: list[str]) -> Database:
    def gathered(values: Callable[[Prepared], Floats]) -> Floats:
        return np.concatenate([values(part) for part in parts], dtype=np.float32)

    lengths = [len(part.take) for part in parts]
    stops = np.cumsum(lengths).tolist()
    clips = tuple(
        Clip(
            part.source.name,
            part.source.sha256,
            part.mirrored,
            stop - len(part.take),
            stop,
            part.first_frame / part.source.motion.fps,
            part.source.motion.fps,
            len(part.source.motion),
        )
        for part, stop in zip(parts, stops, strict=True)
    )
    bones = posture.rest_pose(body).translations[0]
    shifts = [np.abs(part.take.poses.translations - bones).max(axis=(0, 2)) for part in parts]
    moving = np.flatnonzero(np.max(shifts, axis=0) > 1e-6)
    positions, velocities = gathered(lambda p: p.positions), gathered(lambda p: p.velocities)
    sound = np.concatenate([part.sound for part in parts])
    graph = estimate_graph(
        features.states(body.skeleton, positions, velocities),
        np.repeat(np.arange(len(parts)), lengths),
        sound,
        fps,
        body_size(body.skeleton, body),
    )
    return Database(
        body.skeleton,
        fps,
        float(np.median([part.take.floor for part in parts])),
        tuple(sorted({joint for part in parts for joint in part.take.carried})),
        clips,
        graph,
        rotations=gathered(lambda part: part.take.poses.rotations),
        bones=bones,
        moving=moving,
        translations=gathered(lambda part: part.take.poses.translations[:, moving]),
        track=np.concatenate([part.take.track for part in parts]),
        contacts=gathered(lambda part: part.take.contacts),
        sound=sound,
        positions=positions,
        velocities=velocities,
        matching=gathered(lambda part: part.matching),
        notes=tuple(notes),
    )
