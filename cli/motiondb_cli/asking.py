"""The flags of `query` as a request."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from motiondb.decode.clip_rules import Tempo
from motiondb.decode.constraint import Constraint
from motiondb.decode.follow_curves import FollowCurves
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.keys_file import files_named, read_keys
from motiondb.decode.like import Like
from motiondb.decode.tags import Tags
from motiondb.decode.video.follow_keypoints import FollowKeypoints
from motiondb_cli.reading import Reader, files_of
from motiondb_cli.settings import names_of, tempo_of


@dataclass(frozen=True)
class Asked:
    path: Path | None
    speed: float | None
    standing: str | None
    curves: Path | None
    keys: Path | None
    like: str | None
    joints: str | None
    tags: str | None
    tempo: str | None
    keypoints: Path | None
    keypoints_fps: float | None

    def files(self) -> list[Path]:
        named = files_named(self.keys) if self.keys else []
        return [*files_of(self.path, self.curves, self.keypoints, self.keys, self.like), *named]

    def constraints(self, reader: Reader) -> list[Constraint]:
        asked: list[Constraint] = []
        if self.path is not None:
            asked.append(FollowPath.read(self.path, speed=self.speed, standing=self.standing))
        if self.curves is not None:
            asked.append(FollowCurves.read(self.curves))
        if self.keypoints is not None:
            asked.append(FollowKeypoints.read(self.keypoints, fps=self.keypoints_fps))
        if self.keys is not None:
            asked += read_keys(self.keys, load=reader.load)
        if self.like is not None:
            asked.append(Like(reader.blocking(self.like), joints=names_of(self.joints)))
        if self.tags is not None:
            asked.append(Tags(self.tags))
        if self.tempo is not None:
            asked.append(Tempo(*tempo_of(self.tempo)))
        return asked
