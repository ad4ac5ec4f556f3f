"""The flags of `query` as a request."""

from __future__ import annotations

import math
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
from motiondb.errors import MotiondbError
from motiondb_cli.reading import Reader, files_of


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
    keypoints: Path | None = None
    keypoints_fps: float | None = None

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
            joints = [name.strip() for name in (self.joints or "").split(",") if name.strip()]
            asked.append(Like(reader.blocking(self.like), joints=joints))
        if self.tags is not None:
            asked.append(Tags(self.tags))
        if self.tempo is not None:
            asked.append(Tempo(*ends_of("--tempo", self.tempo, (1, 1), "0.5:1.5")))
        return asked


def ends_of(flag: str, text: str, usual: tuple[float, float], example: str) -> tuple[float, float]:
    """From A:B, where an end that is left out is the usual one."""
    try:
        first, last = (
            float(end) if end.strip() else own
            for end, own in zip(text.split(":"), usual, strict=True)
        )
        if not (math.isnan(first) or math.isnan(last)):
            return first, last
    except ValueError:
        pass
    raise MotiondbError(f"{flag} is '{text}'. Give a range like {example}.")


def costs_of(flag: str, text: str) -> dict[str, float]:
    """From NAME=NUMBER,... A name may hold spaces."""
    costs = {}
    for item in filter(str.strip, text.split(",")):
        name, _, number = item.rpartition("=")
        try:
            costs[name.strip()] = float(number if name.strip() else "")
        except ValueError:
            raise MotiondbError(f"{flag} has '{item}'. Give it like limp=2,stroll=-0.5.") from None
    return costs
