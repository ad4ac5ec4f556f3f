"""Request: what the page asks for, as the files and flags that `motiondb query` takes."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import motiondb
from motiondb import Constraint, Database, Keypoints, Plan, editing
from motiondb.editing import PathRow

PATH, KEYS, KEYPOINTS, COMMAND = "path.csv", "keys.toml", "keypoints.csv", "command.txt"
RESULT = "result"


Table = dict[str, Any]
Entry = tuple[str, Table]


@dataclass(frozen=True)
class Request:
    """`keys` are tables of a keys file, and `rules` are its other ones that have no control."""

    path: tuple[PathRow, ...] = ()
    speed: float | None = None
    standing: str | None = None
    tags: str = ""
    keys: tuple[Table, ...] = ()
    bans: tuple[str, ...] = ()
    rules: tuple[Entry, ...] = ()
    keypoints: Keypoints | None = None
    fit: bool = False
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
            editing.write_path_rows(self.path, folder / PATH, db)
        if self.entries:
            editing.write_key_tables(self.entries, folder / KEYS)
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
            asked += editing.key_constraints(folder / KEYS)
        if self.keypoints:
            asked.append(motiondb.FollowKeypoints(motiondb.read_keypoints(folder / KEYPOINTS)))
        if self.tags:
            asked.append(motiondb.Tags(self.tags))
        fit = self.fit and self.keypoints is not None
        if self.takes > 1:
            return motiondb.takes(db, *asked, count=self.takes, fit=fit)
        return [motiondb.query(db, *asked, fit=fit)]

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
        fit = ["--fit"] * (self.fit and self.keypoints is not None)
        return shlex.join(["motiondb", "query", database, *fit, *words])
