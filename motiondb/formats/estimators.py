"""What pose estimators write: OpenPose's and COCO's JSON, and arrays of landmarks."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, in_file, warn
from motiondb.files import is_file, is_folder, read_bytes, read_text
from motiondb.kernels import Floats
from motiondb.motion.keypoints import MAX_KEY_FRAMES, Keypoints

ASSUMED_FPS, VIDEO_FPS = 30.0, (0.01, 10_000)  # of a video
MOST_BYTES = 2**28  # parsed, a file takes ten times its size
SURELY_HIDDEN = 0.05  # a confidence below this is no sighting
LOST_HEIGHTS = 0.75  # of a person's size: someone who is farther from the last sighting is another

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")


def _layout(left: tuple[int, ...], right: tuple[int, ...], ears: tuple[int, int]) -> dict[str, Any]:
    """The landmarks whose mean is each role. The head's joint lies about between the ears."""
    sides = (("left", left), ("right", right))
    own = {
        f"{side}_{part}": [at] for side, ats in sides for part, at in zip(_LIMBS, ats, strict=False)
    }
    return own | {"head": list(ears)}


_COCO = _layout((5, 7, 9, 11, 13, 15), (6, 8, 10, 12, 14, 16), (3, 4))
_BLAZEPOSE = _layout((11, 13, 15, 23, 25, 27, 31), (12, 14, 16, 24, 26, 28, 32), (7, 8))
# By the count of landmarks: COCO, OpenPose's COCO and BODY_25, Halpe, BlazePose, COCO-WholeBody.
LAYOUTS = {
    17: _COCO,
    18: _layout((5, 6, 7, 11, 12, 13), (2, 3, 4, 8, 9, 10), (17, 16)),
    25: _layout((5, 6, 7, 12, 13, 14, 19), (2, 3, 4, 9, 10, 11, 22), (18, 17)),
    26: _COCO | {"left_toe": [20], "right_toe": [21]},
    33: _BLAZEPOSE,
    39: _BLAZEPOSE,
    133: _COCO | {"left_toe": [17], "right_toe": [20]},
}
_HOLDERS = (
    *("pose_keypoints_2d", "pose_keypoints", "keypoints", "landmarks", "pose_landmarks"),
    *("people", "poses", "instances"),
)
_MISUSES = (
    *(LookupError, TypeError, ValueError, AttributeError),
    *(OverflowError, RecursionError, EOFError, MemoryError),
)

Sighting = tuple[int, Floats]  # a frame's number, and one person's landmarks: u, v and confidence


def read_estimated(path: Path, fps: float | None) -> Keypoints:
    try:
        sightings, stated = _sightings(path)
        people: dict[int, list[Floats]] = {}
        for frame, landmarks in sightings:
            if np.count_nonzero((roles := _as_roles(landmarks, path))[:, 2]):
                people.setdefault(frame, []).append(roles)
        counts = {len(landmarks) for _, landmarks in sightings}
    except _MISUSES:
        remedy = "Give OpenPose or COCO JSON, or an array of (frames, landmarks, 2 to 4)."
        raise MotiondbError(f"these are no keypoints that we know. {remedy}", path) from None
    if not people or len(counts) > 1:
        cause = "it mixes kinds of landmarks." if people else "nobody is seen in it."
        raise MotiondbError(f"{cause} Check the estimator's output.", path)
    frames, followed = _one_person(people, path)
    if fps is None and stated is None and frames != [0]:
        warn(
            f"it has no times, so {ASSUMED_FPS:g} frames/s are assumed. Give --keypoints-fps.", path
        )
    if np.nanpercentile(np.abs(followed[..., :2]), 95) < 1.5:
        remedy = "Multiply them by its width and height, unless it is square."
        warn(f"its points are shares of the picture, and not pixels. {remedy}", path)
    names, times = tuple(LAYOUTS[counts.pop()]), np.array(frames) / (fps or stated or ASSUMED_FPS)
    with in_file(path):
        return Keypoints(times, names, followed[..., :2], followed[..., 2])


def _sightings(path: Path) -> tuple[list[Sighting], float | None]:
    """With the rate, if the file states it."""
    if is_folder(path):
        files = [file for file in path.glob("*.json") if not file.name.startswith(".")]
        if not 0 < len(files) <= MAX_KEY_FRAMES:
            remedy = f"Give a folder with 1 to {MAX_KEY_FRAMES:,}, one for each frame."
            raise MotiondbError(f"it has {len(files):,} .json files. {remedy}", path)
        numbers = _frame_numbers([file.stem for file in files], path)
        if len(set(numbers)) < len(numbers):
            raise MotiondbError("two files have the same frame's number. Keep one shot here.", path)
        pairs = zip(numbers, files, strict=True)
        return [(frame, one) for frame, file in pairs for one in _people(_json(file))], None
    if path.suffix.lower() == ".npy":
        content: Any = np.load(io.BytesIO(read_bytes(_small(path))), allow_pickle=False).tolist()
    else:
        content = _json(path)
    stated, names = None, {}
    if isinstance(content, dict):
        stated = content.get("fps") if isinstance(content.get("fps"), int | float) else None
        names = {one["id"]: one.get("file_name", one["id"]) for one in content.get("images", ())}
        content = content.get("annotations", content.get("frames", [content]))
    if stated is not None and not VIDEO_FPS[0] <= stated <= VIDEO_FPS[1]:
        raise MotiondbError(f"its fps is {stated:g}. Correct it, or remove it.", path)
    if len(content) > MAX_KEY_FRAMES:
        raise MotiondbError(f"it has over {MAX_KEY_FRAMES:,} entries. Split the shot.", path)
    if content and all(isinstance(one, dict) and "image_id" in one for one in content):
        images = [str(names.get(one["image_id"], one["image_id"])) for one in content]
        numbers = _frame_numbers([*images, *map(str, names.values())], path)
    else:
        numbers = list(range(len(content)))
    pairs = zip(numbers, content, strict=False)
    return [(frame, one) for frame, item in pairs for one in _people(item)], stated


def _small(path: Path) -> Path:
    if is_file(path) and path.stat().st_size > MOST_BYTES:
        cause = f"the file is over the limit of {MOST_BYTES >> 20} MiB."
        raise MotiondbError(f"{cause} Split the shot.", path)
    return path


def _json(path: Path) -> Any:
    try:
        return json.loads(read_text(_small(path)))
    except json.JSONDecodeError as error:
        raise MotiondbError("its JSON is broken. Export it again.", path, error.lineno) from None


def _frame_numbers(names: list[str], path: Path) -> list[int]:
    """From the last number in each name. Frames that are counted from 1 are moved to 0."""
    found = [re.findall(r"\d+", re.sub(r"\.\w{3,4}$", "", name)) for name in names]
    if not all(found):
        name = names[[bool(own) for own in found].index(False)]
        raise MotiondbError(f"'{name:.60}' has no frame's number. Name it like shot_0012.", path)
    numbers = [int(own[-1]) for own in found]
    first = int(min(numbers) == 1)
    return [number - first for number in numbers]


def _people(item: Any) -> Iterator[Floats]:
    """Each person's landmarks in what a file holds for one frame."""
    if isinstance(item, dict):
        yield from _people(item[[key for key in _HOLDERS if key in item][0]])  # noqa: RUF015
    elif not item:
        return
    elif isinstance(item[0], dict) and "x" in item[0]:
        sure = (one.get("visibility", one.get("score", one.get("confidence", 1))) for one in item)
        yield np.array(
            [(one["x"], one["y"], own) for one, own in zip(item, sure, strict=True)], float
        )
    elif isinstance(item[0], dict) or np.ndim(item[0]) == 2:
        for one in item:
            yield from _people(one)
    else:
        yield _landmarks(np.array(item, float))


def _landmarks(values: Floats) -> Floats:
    if values.ndim == 1:
        values = values.reshape(-1, 3)
    # BlazePose's third number is a depth, and its fourth a visibility.
    column = 3 if LAYOUTS.get(len(values)) is _BLAZEPOSE else 2
    sure = values[:, column] if values.shape[1] > column else np.ones(len(values))
    return np.column_stack([values[:, [0, 1]], sure])


def _as_roles(landmarks: Floats, path: Path) -> Floats:
    if len(landmarks) not in LAYOUTS:
        known = "COCO has 17, OpenPose 18 or 25, and BlazePose 33"
        raise MotiondbError(
            f"a person has {len(landmarks)} landmarks. Give another: {known}.", path
        )
    places, sure = landmarks[:, :2], np.nan_to_num(landmarks[:, 2]).clip(0, 1)
    seen = np.isfinite(places).all(axis=1) & places.any(axis=1) & (sure >= SURELY_HIDDEN)
    own = np.where(seen[:, None], np.column_stack([places, sure]), [np.nan, np.nan, 0])
    layout = LAYOUTS[len(landmarks)].values()
    return np.array([(*own[ats, :2].mean(axis=0), own[ats, 2].min()) for ats in layout])


def _one_person(people: dict[int, list[Floats]], path: Path) -> tuple[list[int], Floats]:
    """Whoever is largest where first seen, and then whoever is nearest to them."""

    def size(person: Floats) -> float:
        return float(np.ptp(person[person[:, 2] > 0, :2], axis=0).max())

    def apart(person: Floats) -> float:
        return float(np.hypot(*(np.nanmedian(person, 0) - np.nanmedian(kept[-1], 0))[:2]))

    several = max(map(len, people.values())) > 1
    frames, kept = [min(people)], [max(people[min(people)], key=size)]
    for frame in sorted(people)[1:]:
        nearest = min(people[frame], key=apart) if len(people[frame]) > 1 else people[frame][0]
        lost = LOST_HEIGHTS * size(kept[-1]) * np.sqrt(frame - frames[-1])
        if not several or apart(nearest) <= lost:
            frames.append(frame)
            kept.append(nearest)
    if several:
        warn("it shows several people. The one who is largest at first is followed.", path)
    return frames, np.array(kept)
