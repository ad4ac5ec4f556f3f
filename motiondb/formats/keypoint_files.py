"""Keypoints from our CSV or from a pose estimator's files, and back to CSV."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from motiondb.errors import in_file, require_between, require_type
from motiondb.files import PathLike, check_output, is_folder
from motiondb.formats.estimators import VIDEO_FPS, read_estimated
from motiondb.formats.tables import Table, escaped, read_table, unescaped, write_table
from motiondb.motion.keypoints import MAX_KEY_FRAMES, MAX_PIXELS, Keypoints
from motiondb.motion.skeleton import ROLES

COLUMNS = ("time", "joint", "u", "v", "confidence", "nearer")
MOST_JOINTS = 256


def read_keypoints(path: PathLike, *, fps: float | None = None) -> Keypoints:
    """Keypoints from CSV, OpenPose's JSON or a folder of it, COCO JSON, or BlazePose's arrays.

    `fps` is the video's rate, for files that count frames and not seconds.
    """
    path = Path(path)
    if fps is not None:
        require_between("the keypoints' frame rate", fps, *VIDEO_FPS, "frames/s")
    if path.suffix.lower() in (".json", ".npy") or is_folder(path):
        return read_estimated(path, fps)
    return _from_table(read_table(path, [COLUMNS[:4]]))


def save_keypoints(keypoints: Keypoints, path: PathLike) -> None:
    """Write keypoints as the CSV that `read_keypoints` and `--keypoints` take."""
    require_type(keypoints, Keypoints, "Make one with read_keypoints.")
    check_output(path, (".csv",))
    names = [escaped(name) for name in keypoints.joints]
    rows = [
        (
            float(keypoints.times[frame]),
            names[joint],
            *keypoints.points[frame, joint].tolist(),
            float(keypoints.confidence[frame, joint]),
            int(keypoints.nearer[frame, joint]) or "",
        )
        for frame, joint in np.argwhere(keypoints.confidence > 0)
    ]
    write_table(path, COLUMNS, rows)


def _from_table(table: Table) -> Keypoints:
    table.only(COLUMNS)
    times = table.numbers("time", required=True, limits=(0, 1e6))
    u, v = (table.numbers(axis, limits=(-MAX_PIXELS, MAX_PIXELS)) for axis in "uv")
    confidence, nearer = (
        np.nan_to_num(table.numbers(name, limits=(least, 1)), nan=usual)
        if table.has(name)
        else np.full(len(times), usual)
        for name, least, usual in (("confidence", 0, 1.0), ("nearer", -1, 0.0))
    )
    names = [_role_or_name(text) for text in table.texts("joint")]
    joints = {name: at for at, name in enumerate(dict.fromkeys(names))}
    if len(joints) > MOST_JOINTS:
        raise table.error(f"it names over {MOST_JOINTS} joints. Check the column 'joint'.")
    keys, frames = np.unique(times, return_inverse=True)
    if len(keys) > MAX_KEY_FRAMES:
        raise table.error(f"it has over {MAX_KEY_FRAMES:,} key frames. Split the shot.")
    values = np.full((len(keys), len(joints), 4), np.nan)
    for row, own in enumerate(np.column_stack([u, v, confidence, nearer])):
        if not names[row]:
            raise table.error("the joint is empty. Give a role, like left_knee.", row)
        if np.isnan(own[0]) != np.isnan(own[1]):
            raise table.error("one of u and v is empty. Give both, or neither.", row)
        if not np.isnan(own[0]):
            cell = values[frames[row], joints[names[row]]]
            if not np.isnan(cell[0]) and (cell != own).any():
                cause = f"'{names[row]}' is marked twice at {times[row]:g} s."
                raise table.error(f"{cause} Remove one of the rows.", row)
            cell[:] = own
    with in_file(table.path):
        return Keypoints(keys, tuple(joints), values[..., :2], values[..., 2], values[..., 3])


def _role_or_name(text: str) -> str:
    text = unescaped(text)
    role = re.sub(r"[\s.-]+", "_", text.strip().lower())
    return role if role in ROLES else text.strip()
