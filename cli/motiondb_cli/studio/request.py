"""Request: what the page asks for, as the files and flags that `motiondb query` takes."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import motiondb
from motiondb import Database, Keypoints, Plan
from motiondb.decode.constraint import Constraint
from motiondb.decode.keys_file import Table
from motiondb.decode.keys_tables import Entry, no_file, write_entries
from motiondb.formats.tables import write_table

PATH, KEYS, KEYPOINTS, COMMAND = "path.csv", "keys.toml", "keypoints.csv", "command.txt"
RESULT = "result"


@dataclass(frozen=True)
class Point:
    """Metres on the source's ground axes. `cells` are the other columns of its row in a file."""

    place: tuple[float, float]
    cells: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """`keys` are tables of a keys file, and `rules` are its other ones that have no control."""

    path: tuple[Point, ...] = ()
    speed: float | None = None
    standing: str | None = None
    tags: str = ""
    keys: tuple[Table, ...] = ()
    bans: tuple[str, ...] = ()
    rules: tuple[Entry, ...] = ()
    keypoints: Keypoints | None = None
    takes: int = 1

    @property
    def walks(self) -> bool:
        return len(self.path) > 1

    @property
    def solvable(self) -> bool:
        return bool(self.walks or self.keys or self.keypoints)

    @property
    def entries(self) -> list[Entry]:
        bans = (("ban", {"clip": clip}) for clip in self.bans)
        return [*(("key", key) for key in self.keys), *bans, *self.rules]

    def write(self, folder: Path, db: Database) -> None:
        if self.walks:
            others = sorted({name for point in self.path for name in point.cells})
            rows = [(*p.place, *(p.cells.get(name, "") for name in others)) for p in self.path]
            write_table(folder / PATH, [*db.skeleton.space.ground_axes, *others], rows)
        if self.entries:
            write_entries(self.entries, folder / KEYS)
        if self.keypoints:
            motiondb.save_keypoints(self.keypoints, folder / KEYPOINTS)

    def solved(self, folder: Path, db: Database) -> list[Plan]:
        """By way of its files, so that the command line is given exactly the same."""
        self.write(folder, db)
        asked: list[Constraint] = []
        if self.walks:
            asked.append(
                motiondb.FollowPath.read(folder / PATH, speed=self.speed, standing=self.standing)
            )
        if self.entries:
            asked += motiondb.read_keys(folder / KEYS, load=no_file)
        if self.keypoints:
            asked.append(motiondb.FollowKeypoints(motiondb.read_keypoints(folder / KEYPOINTS)))
        if self.tags:
            asked.append(motiondb.Tags(self.tags))
        if self.takes > 1:
            return motiondb.takes(db, *asked, count=self.takes)
        return [motiondb.query(db, *asked)]

    def command(self, database: str, suffix: str) -> str:
        flags = {
            "--path": self.walks and PATH,
            "--speed": self.walks and self.speed,
            "--standing": self.walks and self.standing,
            "--keys": self.entries and KEYS,
            "--keypoints": self.keypoints and KEYPOINTS,
            "--tags": self.tags,
            "--takes": self.takes > 1 and self.takes,
            "-o": RESULT + suffix,
        }
        words = (str(word) for pair in flags.items() if pair[1] for word in pair)
        return shlex.join(["motiondb", "query", database, *words])
