"""Tags that need no labels file: from a file's name, and from what the body does."""

from __future__ import annotations

import re
from pathlib import PurePath

import numpy as np

from motiondb.files import clip_stem
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import feet
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size
from motiondb.motion.take import Take

GAITS = ("idle", "walk", "run")
AUTOMATIC_TAGS = (*GAITS, "airborne", "turning")

# For an adult, in metres, seconds and radians.
IDLE_SPEED = 0.2  # of the joints, on average
TRAVELLING_SPEED = 0.35
RUNNING_SPEED = 2.5  # no one walks faster
RUNNING_CONTACT = 0.43  # a walker's foot rests for more than half of the time
TURNING_RATE = np.radians(30)
FLIGHT_METRES, FLIGHT_SECONDS = 0.04, 0.05
STRIDE_SECONDS = 0.25  # blurs what swings with each step
SHORTEST_SECONDS = 0.3

_WORD = re.compile(r"[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SIDES = {"l": "left", "r": "right"}
_OTHER_SIDE = {"l": "r", "r": "l", "left": "right", "right": "left"}
# The first few are words that only look as if they held a side.
_SIDE = re.compile(
    r"(up|[bfw]|al|copy|out|down)right|leftover|cleft|left|right|(?<![a-z])[lr](?![a-z])"
)


def name_tags(path: PurePath) -> set[str]:
    """The words in a file's name and in the folders of `path`. Of several gaits, none is told."""
    words = _WORD.findall(_HUMP.sub(" ", clip_stem(str(path))).lower())
    tags = {_SIDES.get(word, word) for word in words if len(word) > 1 or word in _SIDES}
    return tags - {"and", "or", "not", *(GAITS if len(tags & set(GAITS)) > 1 else ())}


def mirrored_tag(tag: str) -> str:
    return _SIDE.sub(lambda side: _OTHER_SIDE.get(side[0], side[0]), tag)


def automatic_tags(take: Take, positions: Floats, velocities: Floats) -> dict[str, Bools]:
    """GAITS, airborne and turning. The arrays are from `pose_features`."""
    skeleton, fps = take.poses.skeleton, take.poses.fps
    size = body_size(skeleton, take.poses)

    def blurred(values: Floats) -> Floats:
        return signals.smooth(values, STRIDE_SECONDS * fps, level_ends=True)

    pace = ground.velocities(take.track, fps)
    speed = rot.length(blurred(pace[:, :2])) / size
    tags = {
        "idle": blurred(rot.length(velocities).mean(axis=1)) < IDLE_SPEED * size,
        "turning": np.abs(blurred(pace[:, 2])) > TURNING_RATE,
    }
    airborne = {}
    if own := feet(skeleton):
        ends = [feature_joints(skeleton).index(foot.ends[1]) for foot in own]
        resting = take.contacts[:, : 2 * len(own)]
        heights = positions[:, ends, 1].min(axis=1)
        up = heights - signals.lower_envelope(heights, round(0.6 * fps)) > FLIGHT_METRES * size / 2
        airborne["airborne"] = signals.lasting(
            up & (resting.max(axis=1) < 0.1), FLIGHT_SECONDS * fps
        )
        # In a jump the feet go together, and in a gait they take turns.
        apart = rot.length(velocities[:, ends] - velocities[:, ends].mean(axis=1, keepdims=True))
        stepping = (speed > TRAVELLING_SPEED) & (blurred(apart.mean(axis=1)) > 0.5 * speed * size)
        duty = blurred(np.maximum(resting[:, ::2], resting[:, 1::2]).mean(axis=1))
        running = (speed > RUNNING_SPEED) | (
            (duty < RUNNING_CONTACT) & (speed > RUNNING_SPEED / 2.5)
        )
        tags |= {"walk": stepping & ~running, "run": stepping & running}
    least = min(SHORTEST_SECONDS * fps, len(take))
    return {tag: signals.lasting(frames, least) for tag, frames in tags.items()} | airborne
