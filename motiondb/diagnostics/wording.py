"""Names and counts, as the plots and the report both put them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import TYPE_CHECKING

from motiondb.errors import counted

if TYPE_CHECKING:  # the studio needs only `printable`
    from motiondb.database.database import Database
    from motiondb.joins.stitched import Stitched
    from motiondb.motion.motion import Motion

NAME_LETTERS = 22
MIRRORED = " (mirrored)"  # ends the label of a mirror image


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def shortened(name: str, most: int = NAME_LETTERS) -> str:
    """Without its middle, and with more of its end, which is where takes of one kind differ."""
    name, head = printable(name), most // 5
    return name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}"


def clip_names(labels: Sequence[str]) -> list[str]:
    """Short enough for a margin. Long names first lose the beginning that they all share."""
    stems = [label.removesuffix(MIRRORED) for label in labels]
    for separators in ("/\\", "_- "):
        if max(map(len, stems)) > NAME_LETTERS:
            columns = zip(*(stem[:-1] for stem in stems), strict=False)
            shared = "".join(each[0] for each in takewhile(lambda c: len(set(c)) == 1, columns))
            stems = [stem[max(map(shared.rfind, separators)) + 1 :] for stem in stems]
        if len(set(stems)) == 1:
            break
    marks = (" (m)" * label.endswith(MIRRORED) for label in labels)
    return [shortened(stem) + mark for stem, mark in zip(stems, marks, strict=True)]


def clip_titles(clips: Sequence[str]) -> list[str]:
    """Without the folders that whole paths share, as the page may be sent to someone else."""
    whole = {name: PurePath(name).parts for name in clips if PurePath(name).is_absolute()}
    folders = zip(*(parts[:-1] for parts in whole.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, folders)))
    return [printable("/".join(whole[name][shared:]) if name in whole else name) for name in clips]


def clip_count(labels: Iterable[str]) -> int:
    """A clip and its mirror image are one."""
    return len({label.removesuffix(MIRRORED) for label in labels})


def clips_held(db: Database) -> str:
    mirrored = sum(clip.mirrored for clip in db.clips)
    return counted(len(db.clips) - mirrored, "clip") + " and their mirrors" * bool(mirrored)


def pieces_played(result: Stitched) -> str:
    clips = counted(clip_count(piece.source for piece in result.played), "clip")
    return f"{counted(len(result.played), 'piece')} of {clips}"


def frames_at(frames: int, fps: float) -> str:
    return f"{counted(frames, 'frame')} at {fps:g}/s"


def length_facts(motion: Motion) -> list[str]:
    return [f"{motion.seconds:.2f} s", frames_at(len(motion), motion.fps)]
