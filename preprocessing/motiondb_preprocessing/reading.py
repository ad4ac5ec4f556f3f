"""The first stage of a build: a survey of every source."""

from __future__ import annotations

import hashlib
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from motiondb.errors import warn
from motiondb_preprocessing.notes import Notes, some
from motiondb_preprocessing.surveys import (
    Asked,
    Failed,
    Survey,
    Surveyed,
    survey_files,
    with_agreed_ups,
)
from motiondb_preprocessing.workers import Workers, in_tasks


def unchanged(
    files: Sequence[Asked], earlier: Iterable[dict[str, Any]], jobs: int | None
) -> dict[str, Surveyed]:
    """The BVH files whose earlier survey holds. Any other kind may refer to further files."""
    surveys = {}
    for fields in earlier:
        with suppress(TypeError):  # another release's
            surveys[fields.get("name"), fields.get("flags")] = Survey(**fields)
    known = [
        (Surveyed(asked, survey), asked.size)
        for asked in files
        if (survey := surveys.get((asked.name, asked.flags)))
        and asked.name.lower().endswith(".bvh")
    ]
    same = Workers(jobs).each("Comparing", _same, in_tasks(known), len(known)) if known else ()
    return {one.survey.name: one for task in same for one in task}


def _same(known: Sequence[Surveyed]) -> list[Surveyed]:
    same = []
    for one in known:
        with suppress(OSError), one.asked.path.open("rb") as file:
            same += [one] * (hashlib.file_digest(file, "sha256").hexdigest() == one.survey.sha256)
    return same


def surveyed(
    files: Sequence[Asked], known: Mapping[str, Surveyed], workers: Workers, notes: Notes
) -> tuple[list[Surveyed], list[Survey]]:
    """Every clip that can be read, and the surveys for a later build to begin with."""
    fresh = [asked for asked in files if asked.name not in known]
    clips, failures = [], []
    with closing(_surveys(fresh, workers)) as found:
        for asked in files:
            for one in [known[asked.name]] if asked.name in known else next(found):
                if isinstance(one, Failed):
                    failures.append(notes.failure(one, asked))
                else:
                    clips.append(one)
        next(found, None)  # so that the stage is told to have ended
    firsts, again = [one.survey for one in clips], with_agreed_ups(clips)
    agreed = {
        one.survey.name: one
        for own in _surveys(again, workers)
        for one in own
        if isinstance(one, Surveyed)
    }
    clips = [agreed.get(one.survey.name, one) for one in clips]
    doubts: dict[str, list[Path]] = {}
    for one in clips:
        for message in one.survey.warnings:
            warn(notes.named(message, one.asked))
        for doubt in one.survey.doubts:
            doubts.setdefault(doubt, []).append(notes.path_of(one))
    notes.skipped(failures, bool(clips))
    for doubt, paths in doubts.items():
        notes.add(f"{some(paths)}: {doubt}")
    return clips, firsts


def _surveys(files: Sequence[Asked], workers: Workers) -> Generator[list[Surveyed | Failed]]:
    if not files:
        return
    tasks = in_tasks((asked, asked.size) for asked in files)
    with closing(workers.each("Reading", survey_files, tasks, len(files))) as results:
        for clips, asked in zip(chain.from_iterable(results), files, strict=True):
            again = workers.remote and any(isinstance(clip, Failed) for clip in clips)
            yield survey_files([asked])[0] if again else clips
