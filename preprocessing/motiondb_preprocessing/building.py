"""`build`: the stages in order."""

from __future__ import annotations

import pickle
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.errors import MotiondbError, require_number, require_type, warn
from motiondb.files import PathLike, require_paths
from motiondb.formats.bodies import load_body
from motiondb.formats.rig_file import given_rig
from motiondb.motion import faults, posture
from motiondb.motion.contacts import foot_joints
from motiondb.motion.mirror import Symmetry, find_partners
from motiondb.motion.motion import Motion
from motiondb.progress import Progress, listening, tell
from motiondb_preprocessing.assembly import Assembly
from motiondb_preprocessing.clips import WRAP_SECONDS, Target, resting_joint
from motiondb_preprocessing.labels import Label, find_labels, read_labels
from motiondb_preprocessing.notes import Notes, some
from motiondb_preprocessing.packing import pack_sources
from motiondb_preprocessing.reading import surveyed, unchanged
from motiondb_preprocessing.recipes import Recipes
from motiondb_preprocessing.reusing import is_packed, reused
from motiondb_preprocessing.sources import find_files
from motiondb_preprocessing.surveys import Asked, Failed, Surveyed, usual_body, usual_fps
from motiondb_preprocessing.workers import Workers, in_tasks

Labelled = Mapping[str, Sequence[Label]]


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
    scheduler: str | None = None,
    scratch: PathLike | None = None,
) -> Database:
    """Make a database from motion files and folders of them.

    `fps` defaults to the sources' most common rate, at most 60, and `skeleton` to the one with the
    most frames. `units`, `up`, `rig` and `source_fps` are as for `motiondb.load`. `labels` defaults
    to a labels.csv beside the sources. `features` are what motion matching compares. Clips and
    neighbours that the database `update` already has are not worked out again. A file that cannot
    be used is skipped with a warning, or is an error if `strict`. `progress` is called with a
    stage's name, how much of it is done, and its size.

    With the address of a Dask `scheduler`, its workers do the work. They must see the sources, and
    the folder `scratch` (default: the current one), under the same paths as this process does.
    """
    if fps is not None:
        require_number("the frame rate", fps, 10, 240, "frames/s")
    if jobs is not None:
        require_number("the number of jobs", jobs, 1, 1024)
    if update is not None:
        require_type(update, Database, "Open the one to update with open_database.")
    body_file = None if isinstance(skeleton, Motion) else skeleton
    require_paths(skeleton=body_file, labels=labels, scratch=scratch)
    if scheduler is not None:
        require_type(scheduler, str, "Give the scheduler's address, like tcp://HOST:8786.")
    if not (progress is None or callable(progress)):
        raise MotiondbError("progress cannot be called. Give a function of (stage, done, size).")
    features = Features() if features is None else features
    require_type(features, Features, "Give one like Features(joints=['left_ankle', 'head']).")
    given, files = given_rig(units, up, rig), find_files(sources)
    if skeleton is not None and not isinstance(skeleton, Motion):
        skeleton = load_body(skeleton, rig).motion
    earlier = update if update is not None and is_packed(update) else None
    asked = [Asked(name, path.absolute(), given, source_fps) for name, path in files.items()]
    notes = Notes(files, strict)
    with ExitStack() as stack:
        if progress:
            stack.enter_context(listening(progress))
        workers = stack.enter_context(closing(Workers(jobs)))
        if scheduler is not None:
            from motiondb_preprocessing.cluster_workers import on_cluster

            paths = (one.path for one in asked)
            workers = stack.enter_context(on_cluster(scheduler, scratch or ".", paths))
        known = unchanged(asked, earlier.surveys if earlier else (), jobs)
        workers.expect(sum(one.size for one in asked if one.name not in known))
        read, surveys = surveyed(asked, known, workers, notes)
        labelled = _labels({one.survey.name: notes.path_of(one) for one in read}, labels, notes)
        body = usual_body(read).read().motion if skeleton is None else skeleton
        body = body[faults.performed(body)].sampled(posture.SAMPLE_FRAMES)
        body = _with_holds(body, read, labelled)
        features.joints_of(body.skeleton)  # a misspelt joint is refused before the long stages
        symmetry = Symmetry.of(body) if mirror else None
        target = Target(body, fps or max(usual_fps(read), 10.0), symmetry)
        assembly = _assembled(read, labelled, target, features, earlier, workers, notes)
        del read
        workers.close()
        db = assembly.database(features, notes.said, map(vars, surveys), workers)
    if db.graph.dead_ends.all():
        warn(
            "no pose leads smoothly back to an earlier one, so long results will have rough seams."
        )
    return db


def _assembled(
    read: Sequence[Surveyed],
    labelled: Labelled,
    target: Target,
    features: Features,
    earlier: Database | None,
    workers: Workers,
    notes: Notes,
) -> Assembly:
    kept: dict[tuple[str, str], list[Clip]] = {}
    for clip in earlier.clips if earlier else ():
        kept.setdefault((clip.source, clip.recipe), []).append(clip)
    seconds = sum(one.survey.frames / one.survey.fps + WRAP_SECONDS for one in read)
    frames = round(seconds * target.fps) * (2 if target.symmetry else 1)
    recipes, assembly, failures = Recipes(target), Assembly(target, earlier, frames), []
    sources = [(one, labelled.get(one.survey.name, [])) for one in read]
    keys = [(one.survey.name, recipes.of(one, own)) for one, own in sources]
    fresh = [
        (own, own[0].asked.size) for own, key in zip(sources, keys, strict=True) if key not in kept
    ]
    workers.expect(sum(size for _, size in fresh))
    common = pickle.dumps(target, 5), features
    with closing(
        workers.each("Preparing", pack_sources, in_tasks(fresh), len(fresh), *common)
    ) as tasks:
        parts = (part for task in tasks for part in task)
        for done, ((one, own), key) in enumerate(zip(sources, keys, strict=True)):
            if key in kept:
                tell("Keeping", done, len(keys))
            part = reused(earlier, kept[key], features) if earlier and key in kept else next(parts)
            if isinstance(part, Failed) and workers.remote:
                (part,) = pack_sources([(one, own)], *common)
            if isinstance(part, Failed):
                failures.append(notes.failure(part, one.asked))
            else:
                assembly.add(part, key[1])
    notes.skipped(failures, bool(assembly.clips))
    said: dict[str, list[str]] = {}
    for clip in (clip for clip in assembly.clips if not clip.mirrored):
        for note in clip.notes:
            said.setdefault(note, []).append(clip.source)
    for note, names in said.items():
        notes.add(f"{some(names)} {note}.")
    return assembly


def _labels(files: Mapping[str, Path], given: PathLike | None, notes: Notes) -> Labelled:
    labelled: dict[str, list[Label]] = {}
    for path in find_labels(files) if given is None else [Path(given)]:
        for name, rows in read_labels(path, files, notes.add).items():
            labelled.setdefault(name, []).extend(rows)
    return labelled


def _with_holds(body: Motion, read: Sequence[Surveyed], labelled: Labelled) -> Motion:
    """With a contact for each joint that a label says rests, and for its mirror image."""
    joints = set()
    for one in read:
        for label in (own := labelled.get(one.survey.name, ())):
            label.range(one.survey.frames)  # a mistake in the labels is no reason to skip a clip
        if resting := [label for label in own if label.contact]:
            source = one.read()
            joints |= {resting_joint(label, source, body) for label in resting}
    joints |= set(find_partners(body.skeleton)[sorted(joints)].tolist()) if joints else set()
    holds = tuple(sorted(joints - set(foot_joints(body.skeleton))))
    return replace(body, skeleton=replace(body.skeleton, holds=holds))
