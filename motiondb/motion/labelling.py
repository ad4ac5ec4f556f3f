"""Working out the labels that a motion does not bring with it, and its footsteps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import cycles, faults, ground, signals, tagging
from motiondb.motion.contacts import feet, find_contacts, supports
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import pose_features
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.take import Take

# The root that an engine moves a character by should not sway with each step. More smoothing
# leaves it further from the body in a sudden start or turn.
TRAVEL_SECONDS = 0.3
FLICKER_SECONDS = 0.05  # a shorter contact or lift is no step


@dataclass(frozen=True)
class Footstep:
    """A foot rests from the frame `down` until the frame `up`."""

    foot: int
    down: int
    up: int


def labelled(motion: Motion) -> Labels:
    """The motion's labels, with the contacts, tags and trajectory that they lack."""
    labels = motion.labels or Labels.of_clip("", np.arange(float(len(motion))))
    if labels.trajectory is not None:
        return labels
    performed = faults.performed(motion)
    padding = performed.start, len(motion) - performed.stop
    own, tags = motion[performed], dict(labels.tags)
    contacts = labels.contacts
    if (travelling := cycles.given_travel(own, None)) is not None:  # a treadmill's feet rest too
        own, contacts = travelling, {}
    contacts = contacts or contacts_by_name(
        motion.skeleton, np.pad(find_contacts(own), [padding, (0, 0)])
    )
    if (untagged := ~np.any([np.zeros(len(motion), bool), *tags.values()], axis=0)).any():
        take = Take.of(own)
        found = tagging.automatic_tags(take, *pose_features(take))
        for tag, frames in found.items():
            tags[tag] = np.pad(frames, padding) & untagged | tags.get(tag, False)
    # A calibration pose may stand anywhere, so it is no part of the performance's travel.
    parts = slice(performed.start), performed, slice(performed.stop, None)
    tracks = [ground.find_track(motion[p], TRAVEL_SECONDS) for p in parts if len(labels.seam[p])]
    return replace(
        labels,
        tags={tag: tags[tag] for tag in sorted(tags) if tags[tag].any()},
        contacts=contacts,
        trajectory=np.vstack(tracks),
    )


def contacts_by_name(skeleton: Skeleton, contacts: Floats) -> dict[str, Floats]:
    """From a column for each end of each support."""
    ends = [joint for support in supports(skeleton) for joint in support.ends]
    return {skeleton.names[joint]: own for joint, own in zip(ends, contacts.T, strict=True)}


def footsteps(motion: Motion, labels: Labels) -> list[Footstep]:
    """In order of landing."""
    names, least, steps = motion.skeleton.names, FLICKER_SECONDS * motion.fps, []
    for foot in feet(motion.skeleton):
        weights = [labels.contacts[names[j]] for j in foot.ends if names[j] in labels.contacts]
        resting = np.max([np.zeros(len(motion)), *weights], axis=0) > 0.5
        resting = ~signals.lasting(np.pad(~resting, round(least) + 1, constant_values=True), least)
        resting = signals.lasting(resting[round(least) + 1 :][: len(motion)], least)
        steps += [Footstep(foot.ends[0], *run) for run in signals.runs(resting)]
    return sorted(steps, key=lambda step: step.down)
