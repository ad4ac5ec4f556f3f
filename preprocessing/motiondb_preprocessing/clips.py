"""From one source file to the clips that a database keeps of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.database.clip import Clip
from motiondb.errors import MotiondbError, in_file
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import contacts, cycles, faults, posture, signals, tagging
from motiondb.motion.levelling import levelled
from motiondb.motion.mirror import Symmetry
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import pose_features
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retargeted
from motiondb.motion.take import Take
from motiondb_preprocessing.entries import Source
from motiondb_preprocessing.labels import Label
from motiondb_preprocessing.transitions import segment_frames

GLITCH_MARGIN_SECONDS = 0.03  # resampling spreads a glitch about this far
MUCH_LOST = 0.25
APPROACH_SECONDS = 0.8  # before and after a stretch on a step or a seat, which is also not cut
WRAP_SECONDS = 2.0  # a cycle is stored this far past its end, so that it jumps back onto itself


@dataclass(frozen=True, eq=False)
class Target:
    """What every clip is brought onto. `body` is a sample of the skeleton's own motion."""

    body: Motion
    fps: float
    symmetry: Symmetry | None

    @cached_property
    def bones(self) -> Floats:
        return posture.rest_pose(self.body).translations[0]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A clip with its arrays, before they are packed."""

    clip: Clip
    arrays: dict[str, Floats | Bools]
    moving: Ints
    translations: Floats  # of the `moving` joints


@dataclass(frozen=True, eq=False)
class _Cleaned:
    motion: Motion
    first: int  # the frame of the source where it begins
    count: int  # how many of the source's frames it has, or has in a lap
    frames: Ints  # the frame of the source that each of its frames shows
    sound: Bools
    cycle: bool
    notes: tuple[str, ...]


def prepare(source: Source, labels: Sequence[Label], target: Target) -> list[Prepared]:
    """The source cleaned and on the target; and its mirror image if that is asked for."""
    with in_file(source.path):
        cleaned = _cleaned(source, labels, target)
        sides = [False, True] if target.symmetry else [False]
        return [_prepared(source, labels, target, cleaned, mirrored) for mirrored in sides]


def _cleaned(source: Source, labels: Sequence[Label], target: Target) -> _Cleaned:
    motion, fps, notes = faults.mended(source.motion), target.fps, []
    sound = faults.sound_frames(motion, source.found.missing)
    stretches = signals.runs(sound)
    first, stop = (stretches[0][0], stretches[-1][1]) if stretches else (0, 1)
    if (lost := 1 - sound.mean()) > MUCH_LOST and stretches:
        notes.append(f"is {lost:.0%} glitches, which are not played. `motiondb info` lists them")
    motion, frames = faults.bridged(motion, sound)[first:stop], np.arange(first, stop)

    speed = next((label.speed for label in labels if label.speed is not None), None)
    if (travelling := cycles.given_travel(motion, speed)) is not None:
        ends = travelling.world_positions[[0, -1], motion.skeleton.pelvis, ::2]
        speed = float(np.hypot(*(ends[1] - ends[0]))) * motion.fps / max(len(motion) - 1, 1)
        notes.append(f"is in place, and was given a travel of {speed:.2f} m/s")
        motion = travelling
    loop = next((label.loop for label in labels if label.loop is not None), None)
    if period := loop is not False and cycles.cycle_frames(motion, sure=bool(loop)):
        length = period + round(
            max(WRAP_SECONDS * motion.fps, min(period, 2 * WRAP_SECONDS * motion.fps))
        )
        motion, frames = cycles.unrolled(motion, period, length), first + np.arange(length) % period

    margin = round(max(GLITCH_MARGIN_SECONDS, 1 / fps) * motion.fps)
    sound, ratio = ~signals.widened(~sound[frames], margin), motion.fps / fps
    motion = levelled(resample(motion, fps))
    nearest = np.minimum(np.rint(np.arange(len(motion)) * ratio).astype(int), len(frames) - 1)
    if not signals.lasting(sound[nearest], least := segment_frames(fps) + 1).any():
        cause = f"it has less than {least / fps:.2f} s of sound motion in one stretch."
        raise MotiondbError(f"{cause} Give a longer clip.")
    motion, undriven = retargeted(motion, target.body)
    return _Cleaned(
        motion,
        first,
        period or stop - first,
        frames[nearest],
        sound[nearest],
        bool(period),
        (*notes, *filter(None, [undriven])),
    )


def _prepared(
    source: Source, labels: Sequence[Label], target: Target, cleaned: _Cleaned, mirrored: bool
) -> Prepared:
    symmetry = target.symmetry if mirrored else None
    motion = symmetry.apply(cleaned.motion) if symmetry else cleaned.motion
    take = Take.of(motion)
    anchored = contacts.off_the_floor(motion, take.floor)
    tags = dict.fromkeys(tagging.name_tags(source.tagged_path), np.ones(len(take), bool))
    ends = [joint for support in contacts.supports(motion.skeleton) for joint in support.ends]
    for label in labels:
        own = label.range(len(source.motion))
        within = (cleaned.frames >= own.start) & (cleaned.frames < own.stop)
        tags |= {tag: within | tags.get(tag, False) for tag in label.tags}
        if label.contact:
            joint = resting_joint(label, source, target.body)
            columns = np.equal(ends, symmetry.partners[joint] if symmetry else joint)
            weights = signals.smooth(within * 1.0, 0.03 * target.fps, level_ends=True)
            take.contacts[:, columns] = np.maximum(take.contacts[:, columns], weights[:, None])
            anchored |= within & (joint not in contacts.foot_joints(motion.skeleton))

    positions, velocities = pose_features(take)
    tags = {tagging.mirrored_tag(tag) if mirrored else tag: frames for tag, frames in tags.items()}
    said = np.any([tags.get(gait, np.zeros(len(take), bool)) for gait in tagging.GAITS], axis=0)
    for tag, frames in tagging.automatic_tags(take, positions, velocities).items():
        tags[tag] = frames & ~(said & (tag in tagging.GAITS)) | tags.get(tag, False)

    clip = Clip(
        source.name,
        source.sha256,
        mirrored,
        start=0,
        stop=len(take),
        first_second=cleaned.first / source.motion.fps,
        source_fps=source.motion.fps,
        floor=take.floor,
        carried=take.carried,
        cycle=cleaned.cycle,
        tags=tuple((tag, *run) for tag in sorted(tags) for run in signals.runs(tags[tag])),
        notes=cleaned.notes,
        recipe="",
        source_frames=cleaned.count,
    )
    values = {
        "rotations": take.poses.rotations,
        "contacts": take.contacts,
        "positions": positions,
        "velocities": velocities,
    }
    arrays: dict[str, Floats | Bools] = {name: v.astype(np.float32) for name, v in values.items()}
    arrays["anchored"] = signals.widened(anchored, round(APPROACH_SECONDS * target.fps))
    arrays |= {"track": take.track, "sound": cleaned.sound}
    moving = np.flatnonzero(
        np.abs(take.poses.translations - target.bones).max(axis=0).max(axis=1) > 1e-6
    )
    return Prepared(clip, arrays, moving, take.poses.translations[:, moving].astype(np.float32))


def resting_joint(label: Label, source: Source, body: Motion) -> int:
    """The joint of `body` that a label's contact means, by a name or role of either skeleton."""
    own, name = source.motion.skeleton, label.contact
    with in_file(label.where):
        if name in own.names:
            name = next(
                (role for role, joint in own.roles.items() if own.names[joint] == name), name
            )
        return body.skeleton.joint(name)
