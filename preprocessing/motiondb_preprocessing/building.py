"""`build`: the stages in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.errors import MotiondbError, require_between, require_type, warn
from motiondb.files import PathLike
from motiondb.formats.bodies import load_body
from motiondb.formats.rig_file import given_rig
from motiondb.motion import faults, posture
from motiondb.motion.contacts import foot_joints
from motiondb.motion.mirror import Symmetry, find_partners
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Rig
from motiondb_preprocessing.assembly import assemble
from motiondb_preprocessing.clips import Prepared, Target, prepare, resting_joint
from motiondb_preprocessing.labels import Label, find_labels, read_labels
from motiondb_preprocessing.sources import (
    Entry,
    Source,
    agreed_up,
    entries_of,
    find_files,
    usual_body,
    usual_fps,
)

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
    labels: PathLike | None = None,
    features: Features | None = None,
    update: Database | None = None,
    strict: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Database:
    """Make a database from motion files and folders of them.

    `fps` defaults to the sources' most common rate, at most 60, and `skeleton` to the one with the
    most frames. `units`, `up`, `rig` and `source_fps` are as for `motiondb.load`. `labels` defaults
    to a labels.csv beside the sources. `features` are what motion matching compares. Clips and
    neighbours that the database `update` already has are not worked out again. A file that cannot
    be used is skipped with a warning, or is an error if `strict`. `progress` is called with a
    stage's name, how much of it is done, and its size.
    """
    if fps is not None:
        require_between("the frame rate", fps, 10, 240, "frames/s")
    if jobs is not None:
        require_between("the number of jobs", jobs, 1, 1024)
    features = Features() if features is None else features
    require_type(features, Features, "Give one like Features(joints=['left_ankle', 'head']).")
    given, files = given_rig(units, up, rig), find_files(sources)
    if skeleton is not None and not isinstance(skeleton, Motion):
        skeleton = load_body(skeleton, rig).motion
    run = _Stages(jobs or os.cpu_count() or 1, strict, progress or (lambda *_: None))
    groups = run.each("Opening", lambda name: entries_of(name, files[name]), files)
    entries = {entry.name: entry for group in groups for entry in group}
    labelled = _labels({name: entry.path for name, entry in entries.items()}, labels, run)
    read = _read(entries, given, source_fps, run)
    body = usual_body(read) if skeleton is None else skeleton[faults.performed(skeleton)]
    body = _with_holds(body.sampled(posture.SAMPLE_FRAMES), read, labelled)
    features.joints_of(body.skeleton)  # a misspelt joint is refused before the long stages
    symmetry = Symmetry.of(body) if mirror else None
    target = Target(body, fps or max(usual_fps(read), 10.0), symmetry, (given, source_fps))
    kept: dict[tuple[str, str], list[Prepared]] = {}
    if update is not None:
        for clip in update.clips:
            kept.setdefault((clip.source, clip.recipe), []).append(Prepared.of(update, clip))

    def prepared(source: Source) -> list[Prepared]:
        own = labelled.get(source.name, [])
        return kept.get((source.name, target.recipe(source, own))) or prepare(source, own, target)

    parts = [part for group in run.each("Preparing", prepared, read) for part in group]
    said: dict[str, list[str]] = {}
    for clip in (part.clip for part in parts if not part.clip.mirrored):
        for note in clip.notes:
            said.setdefault(note, []).append(clip.source)
    for note, names in said.items():
        run.note(f"{_some(names)} {note}.")
    run.progress("Linking", 0, 1)
    db = assemble(parts, target, run.notes, update, features)
    if db.graph.dead_ends.all():
        warn(
            "no pose leads smoothly back to an earlier one, so long results will have rough seams."
        )
    return db


def _some(names: Sequence[object]) -> str:
    return f"{names[0]}" + (f" (and {len(names) - 1} more)" if len(names) > 1 else "")


def _read(entries: Mapping[str, Entry], rig: Rig, fps: float | None, run: _Stages) -> list[Source]:
    read = run.each("Reading", lambda entry: entry.read(rig, fps), entries.values())
    doubts: dict[str, list[Path]] = {}
    for index, source in enumerate(list(read)):
        if up := agreed_up(read, source):
            agreed = replace(rig, up=up, otherwise=replace(rig.otherwise or Rig(), up=up))
            read[index] = entries[source.name].read(agreed, fps)
        for doubt in read[index].found.doubts:
            doubts.setdefault(doubt, []).append(source.path)
    for doubt, paths in doubts.items():
        run.note(f"{_some(paths)}: {doubt}")
    return read


def _labels(
    files: Mapping[str, Path], given: PathLike | None, run: _Stages
) -> dict[str, list[Label]]:
    labelled: dict[str, list[Label]] = {}
    for path in find_labels(files) if given is None else [Path(given)]:
        for name, rows in read_labels(path, files, run.note).items():
            labelled.setdefault(name, []).extend(rows)
    return labelled


def _with_holds(
    body: Motion, read: Sequence[Source], labelled: Mapping[str, list[Label]]
) -> Motion:
    """With a contact for each joint that a label says rests, and for its mirror image."""
    joints = set()
    for source in read:
        for label in labelled.get(source.name, ()):
            label.range(len(source.motion))  # a mistake in the labels is no reason to skip a clip
            joints |= {resting_joint(label, source, body)} if label.contact else set()
    joints |= set(find_partners(body.skeleton)[sorted(joints)].tolist()) if joints else set()
    holds = tuple(sorted(joints - set(foot_joints(body.skeleton))))
    return replace(body, skeleton=replace(body.skeleton, holds=holds))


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
