"""The preview's controls, and the figure, ground and sources that its scripts draw."""

from __future__ import annotations

import hashlib
import zlib
from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from motiondb.decode.follow_path import course_walked
from motiondb.diagnostics.ground_marks import footprints
from motiondb.diagnostics.landmarks import landmarks_of, moments_of
from motiondb.diagnostics.web.markup import Html, tag
from motiondb.diagnostics.wording import (
    clip_titles,
    printable,
)
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_contacts, find_floor, foot_joints
from motiondb.motion.labels import Labels
from motiondb.motion.mannequin import Mannequin
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size

# Frames times joints. Beyond it, only every few frames are kept, which hides the briefest pops.
MOST_POSES = 1_200_000
STEP_METRES = 0.001  # for an adult
TRAVELS = 0.25  # of the body's size: a smaller spread on the ground tells no scale

_Placing = Callable[[Floats], Floats]


def player(data: Mapping[str, Any]) -> Html:
    def button(text: str, name: str, hint: str) -> Html:
        return tag("button", text, type="button", id=name, title=hint)

    speeds = (tag("option", f"{rate:g}\u00d7", value=rate) for rate in (1, 0.5, 0.25, 0.1))
    controls = tag(
        "div",
        button("Play", "play", "Space"),
        tag("select", *speeds, id="speed", aria_label="Speed"),
        button("From above", "above", "Look down on the ground"),
        tag("output", id="frame"),
        class_="controls",
    )
    keys = {"left": "left", "right": "right", "course": "travelled"}
    keys |= {"asked": "asked"} if data["path"] or data["marks"] or data["reaches"] else {}
    legend = (tag("span", text, class_=f"key {kind}") for kind, text in keys.items())
    stage = tag(
        "div",
        tag("canvas", id="stage", role="img", aria_label="The motion"),
        tag("output", id="source"),
        tag("p", *legend, class_="keys"),
        class_="stage",
    )
    hint = "Drag to orbit, Ctrl+wheel to zoom. Space plays. Arrows step a frame, or ten with Shift."
    return tag(
        "section",
        stage,
        tag("canvas", id="timeline", role="img", aria_label="Pieces, joins and misses"),
        tag("input", type="range", id="scrub", max=data["frames"] - 1, value=0, aria_label="Frame"),
        controls,
        tag("p", data["note"], hint, class_="hint"),
        tag("noscript", "The preview needs JavaScript."),
        id="preview",
    )


def preview_data(shown: Motion, result: Stitched | None = None) -> dict[str, Any]:
    """Lengths are in metres with Y up, from the floor below the first pose."""
    stride = -(-len(shown) * len(shown.skeleton) // MOST_POSES)
    kept = np.minimum(np.arange(0, len(shown) + stride - 1, stride), len(shown) - 1)
    body, feet = Mannequin.of(shown.at(kept)), foot_joints(shown.skeleton)
    if result is not None and shown is result.motion:
        floor = result.floor
    else:
        floor = find_floor(shown) if feet else min(float(body.ends[..., 1].min()), 0.0)
    course = np.insert(course_walked(shown), 1, floor, axis=1)
    origin, ends = course[0], body.ends.reshape(len(kept), -1, 3)
    # Most ends of capsules are the same joint.
    hashes = [hashlib.sha256(ends[:, end].tobytes()).hexdigest() for end in range(ends.shape[1])]
    _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    points = np.concatenate([course[kept, None], ends[:, firsts]], axis=1) - origin
    step = max(STEP_METRES * body.size, float(np.abs(points).max()) / 2**28)
    capsules = np.column_stack([numbers.reshape(-1, 2) + 1, body.radii, body.parts])
    labels, contacts = shown.labels, None
    if result is not None:
        frames = np.arange(len(shown)) * result.motion.fps / shown.fps
        labels = result.motion.labels and result.motion.labels.at(frames)
        if len(foot_joints(result.motion.skeleton)) == len(feet):
            contacts = result.spliced.contacts.take(frames.astype(int), axis=0, mode="clip")
    placing = _placing(shown, result, floor) if result else None
    in_place = result is not None and placing is None
    return {
        "fps": shown.fps,
        "frames": len(shown),
        "stride": stride,
        "size": body.size,
        "step": step,
        "points": _packed(np.rint(points / step).astype(np.int64).reshape(len(kept), -1)),
        "capsules": _listed(capsules, 5),
        "heading": float(ground.find_track(shown[: max(1, round(shown.fps))])[0, 2]),
        "prints": [] if in_place else _footprints(shown, contacts, origin),
        "note": "The travel was taken out, so only the plots show the ground. " * in_place,
        **_sources(labels, result, shown),
        **_asked(result if placing else None, lambda at: (placing(at) if placing else at) - origin),
        "moments": [[printable(n), t] for n, t in moments_of(result.plan if result else None)],
    }


def _placing(shown: Motion, result: Stitched, floor: float) -> _Placing | None:
    """From the result's world to that of its written form, or None if that no longer travels."""
    motion = result.motion
    frames = (np.arange(len(shown)) * motion.fps / shown.fps).astype(int)
    before, after = course_walked(motion).take(frames, axis=0, mode="clip"), course_walked(shown)
    size = body_size(shown.skeleton, shown)
    scale = size / body_size(motion.skeleton, motion)
    old, new = before - before.mean(axis=0), after - after.mean(axis=0)
    if scale * rot.length(old).max() > TRAVELS * size:
        if (fitted := float((old * new).sum() / (old * old).sum())) < scale / 2:
            return None
        scale = fitted
    across = (after - scale * before).mean(axis=0)
    shift = np.insert(across, 1, floor - scale * result.floor)
    return lambda places: scale * places + shift


def _asked(result: Stitched | None, placed: _Placing) -> dict[str, Any]:
    if result is None or result.plan is None:
        return {"path": [], "marks": [], "reaches": [], "obstacles": []}
    plan, space = result.plan, result.motion.skeleton.space

    def on_floor(places: object) -> Any:
        inside = np.array(places, float).reshape(-1, 2) @ space.ground_matrix
        return _listed(placed(np.insert(inside, 1, result.floor, axis=1))[:, ::2])

    found = landmarks_of(result)
    return {
        "path": on_floor(plan.path.points) if plan.path else [],
        "marks": [
            {"name": printable(m.name), "place": on_floor(m.place)[0], "heading": m.heading}
            for m in found.marks
        ],
        "reaches": [
            {
                "name": printable(reach.name),
                "time": reach.time,
                "position": _listed(placed(rot.rotate(space.turn, reach.position))),
            }
            for reach in found.reaches
        ],
        "obstacles": [
            {"name": printable(each.name), "outline": on_floor(each.outline)}
            for each in found.obstacles
        ],
    }


def _sources(labels: Labels | None, result: Stitched | None, shown: Motion) -> dict[str, Any]:
    """The clips' names, each frame's source, and the time at which each piece starts."""
    if labels is None:
        return {"clips": [], "sources": None, "pieces": []}
    columns = np.column_stack([labels.source_clip, labels.mirrored, np.rint(labels.source_frame)])
    if result is not None:
        starts = np.array([piece.start for piece in result.played]) / result.motion.fps
    else:
        changes = np.diff(columns[:, :2], axis=0, prepend=-1).any(axis=1)
        starts = np.flatnonzero(changes) / shown.fps
    return {
        "clips": clip_titles(labels.clips),
        "sources": _packed(columns.astype(np.int64)),
        "pieces": _listed(starts, 4),
    }


def _footprints(motion: Motion, contacts: Floats | None, origin: Floats) -> list[list[float]]:
    """Each step's side, its time, and its heel and toe early and late in it."""
    if not foot_joints(motion.skeleton):
        return []
    steps = footprints(motion, find_contacts(motion) if contacts is None else contacts)
    return [
        [side, *_listed(np.append(start / motion.fps, soles[::2] - origin[::2]))]
        for side, start, soles in steps
    ]


def _packed(values: Ints) -> str:
    """(frames, columns) as deflated second differences, a column and a byte at a time.

    Those of smooth motion are tiny, so most bytes are 0. `unpacked` in player.js undoes it.
    """
    bends = np.diff(values, 2, axis=0, prepend=np.zeros((2, values.shape[1]), np.int64)).T.ravel()
    folded = np.where(bends < 0, -2 * bends - 1, 2 * bends).astype("<u4")
    return b64encode(zlib.compress(folded.view(np.uint8).reshape(-1, 4).T.tobytes())).decode()


def _listed(values: Floats, decimals: int = 3) -> Any:
    return np.round(np.asarray(values, float), decimals).tolist()
