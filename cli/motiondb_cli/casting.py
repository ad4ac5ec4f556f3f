"""The motions and flags of `render` as actors, props and shots."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError, held_warnings, suggestion
from motiondb.files import SCENE_SUFFIXES, clip_file, clip_stem, piece_file, read_bytes
from motiondb.formats.motion_files import open_character
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitcher import stitch
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retarget
from motiondb.stage.actors import Actor, Prop
from motiondb.stage.shots import KINDS, SIZES, Shot
from motiondb_cli import reading
from motiondb_cli.settings import morphs_of, prop_file, setting_of

MANNEQUIN = "mannequin"


def actors_of(
    sources: Sequence[str],
    reader: reading.Reader,
    characters: Sequence[str],
    morphs: list[str],
    *,
    explained: bool,
    planned: bool = False,
) -> list[Actor]:
    """One motion may go on several characters.

    If `explained`, each has the plan beside it, and if `planned` that stands for it on any body.
    """
    if len(characters) > 1 and len(sources) not in (1, len(characters)):
        cause = f"there are {len(sources)} motions and {len(characters)} characters."
        raise MotiondbError(f"{cause} Give one character for all, or one for each.")
    count, weights = max(len(sources), len(characters)), morphs_of(morphs)
    motions = [_motion(source, reader, explained or planned, planned) for source in sources]
    names = [clip_stem(piece_file(source)[0].name).removesuffix(".plan") for source in sources]
    if len(sources) < count:
        names = [clip_stem(Path(character).name) for character in characters]
    actors = []
    for at, name in enumerate(names):
        character = characters[at % len(characters)] if characters else _own(sources[at])
        worn = None if character == MANNEQUIN else character
        actors.append(
            Actor(
                motions[at % len(motions)],
                character=worn,
                name=name if names.count(name) == 1 else f"{name} {at + 1}",
                morphs=weights if worn else {},
                rig=reader.rig,
            )
        )
    if weights and not any(actor.character for actor in actors):
        raise MotiondbError("--morph is for a character's morph targets. Give --character.")
    return actors


def _motion(source: str, reader: reading.Reader, explained: bool, planned: bool) -> Any:
    if not isinstance(piece := reader.piece(source), Excerpt):
        return piece
    motion = piece.motion[piece.frames]
    whole = len(motion) == len(piece.motion)
    plan = reading.origin_of(motion, Path(source)) if explained and whole else None
    if plan is None or planned:
        return plan or motion
    played = stitch(plan)
    if played.skeleton.same_joints(motion.skeleton) and len(played) == len(motion):
        return plan
    with held_warnings():  # it was written on another body or at another rate
        return motion.with_labels(resample(retarget(played, motion), motion.fps).labels)


def _own(source: str) -> str:
    """The file itself, if it has a body of its user's making."""
    file = clip_file(piece_file(source)[0])[0]
    if file.suffix.lower() not in SCENE_SUFFIXES:
        return MANNEQUIN
    character = open_character(read_bytes(file), file)
    return str(file) if character.document.all("meshes") and not character.source else MANNEQUIN


def prop_of(text: str) -> Prop:
    file, rest = prop_file(text)
    return setting_of("--prop", rest, Prop, file=file)


def shot_of(text: str) -> Shot:
    def field(word: str) -> str:
        for name, words in (("kind", KINDS), ("size", SIZES)):
            if re.sub(r"[\s_-]", "", word.lower()) in (own.replace("-", "") for own in words):
                return name
        raise MotiondbError(f"'{word}' is no kind or size. {suggestion(word, (*KINDS, *SIZES))}")

    return setting_of("--shot", text, Shot, field)
