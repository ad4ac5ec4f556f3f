"""Frames that are no part of the motion: calibration poses and glitches."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from motiondb.kernels import Bools, Floats, lean_kernel
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import known_limbs

JUMP_METRES = 0.05  # a calibration pose is at least this far from the motion, on average
JUMP_RATIO = 5  # and this many times as far as the frames after it are from each other
SPIKE_METRES = 0.04  # a joint that leaves its course by less in one frame is only noisy
SPIKE_ACCELERATION = 400  # m/s², beyond any kick or landing
ASTRAY_METRES, ASTRAY_SECONDS = 0.15, 3.0  # a lost limb jumps this far, and is back this soon
MENDED_SECONDS = 0.05  # a longer glitch is left, and kept out of queries
SHORTEST_SECONDS = 0.25  # less sound motion than this beside a glitch is not trusted either


def performed(motion: Motion) -> slice:
    """The frames that are left without a calibration pose at either end."""
    return _performed(*_watched(motion)[:2])


def _performed(places: Floats, moves: Floats) -> slice:
    start = _held_then_jumps(places, moves)
    return slice(start, len(places) - _held_then_jumps(places[start:][::-1], moves[start:][::-1]))


def mended(motion: Motion) -> Motion:
    """With spikes of a frame or two bridged, where the motion returns to its course after them."""
    sound = np.ones(len(motion), bool)
    places, _, bends = _watched(motion)
    for start, stop, step in _breaks(places, _spikes(bends, motion.fps)):
        brief = stop - start - 2 <= MENDED_SECONDS * motion.fps
        sound[start:stop] = not (brief and rot.length(step).max() < SPIKE_METRES)
    return bridged(motion, sound)


def bridged(motion: Motion, sound: Bools) -> Motion:
    """With a straight line through each inner stretch that is not `sound`."""
    inner = [(start, stop) for start, stop in signals.runs(~sound) if start and stop < len(motion)]
    if not inner:
        return motion.with_labels(None)
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    for start, stop in inner:
        share = (np.arange(1, stop - start + 1) / (stop - start + 1))[:, None, None]
        for values, (a, b) in (
            (rotations, rot.continuous(rotations[[start - 1, stop]])),
            (translations, translations[[start - 1, stop]]),
        ):
            values[start:stop] = a + share * (b - a)
        rotations[start:stop] = rot.normalized(rotations[start:stop])
    return replace(motion, rotations=rotations, translations=translations)


def sound_frames(motion: Motion, missing: Sequence[tuple[int, int]] = ()) -> Bools:
    """False on calibration poses, spikes, zeroed limbs, and `missing` ranges too long to bridge."""
    return examined(motion, missing)[1]


def examined(motion: Motion, missing: Sequence[tuple[int, int]] = ()) -> tuple[slice, Bools]:
    """What `performed` and `sound_frames` give, for the work of one."""
    sound, (places, moves, bends) = np.zeros(len(motion), bool), _watched(motion)
    frames = _performed(places, moves)
    spikes = _spikes(bends[frames], motion.fps)
    sound[frames] = ~(
        _zeroed(motion, frames) | spikes | _astray(places[frames], spikes, motion.fps)
    )
    for start, stop in missing:
        sound[start:stop] &= stop - start <= MENDED_SECONDS * motion.fps
    whole = sound[frames].all()
    return frames, sound if whole else signals.lasting(sound, SHORTEST_SECONDS * motion.fps)


def _watched(motion: Motion) -> tuple[Floats, Floats, Floats]:
    """The joints that matter, on a body of an adult's size.

    Then their mean move from each frame to the next, and their greatest change of it at each.
    """
    skeleton = motion.skeleton
    joints = [joint for role, joint in skeleton.roles.items() if not role.endswith("toe")]
    places = motion.world_positions.take(joints or range(len(skeleton)), axis=1)
    places *= 1 / body_size(skeleton, motion)
    moves, bends = np.zeros(len(motion) - 1), np.zeros(len(motion))
    _differences(places, moves, bends)
    return places, moves, bends


@lean_kernel
def _differences(places: Floats, moves: Floats, bends: Floats) -> None:
    for frame in range(len(moves)):
        before, now, after = places[max(frame - 1, 0)], places[frame], places[frame + 1]
        total = most = 0.0
        for joint in range(len(now)):
            move = bend = 0.0
            for axis in range(3):
                step = after[joint, axis] - now[joint, axis]
                move += step**2
                bend += (step - (now[joint, axis] - before[joint, axis])) ** 2
            total, most = total + math.sqrt(move), max(most, bend)
        moves[frame], bends[frame] = total / len(now), math.sqrt(most)


def _spikes(bends: Floats, fps: float) -> Bools:
    spikes = np.zeros(len(bends), bool)
    spikes[1:-1] = bends[1:-1] > max(SPIKE_METRES, SPIKE_ACCELERATION / fps**2)
    return spikes


def _breaks(places: Floats, spikes: Bools) -> Iterator[tuple[int, int, Floats]]:
    """Each inner run of spikes, with how far it leaves the joints from their earlier course."""
    for start, stop in signals.runs(signals.widened(spikes, 1)):
        if start >= 2 and stop <= len(places) - 2:
            a, b = start - 1, stop
            course = (places[a] - places[a - 1] + places[b + 1] - places[b]) / 2 * (b - a)
            yield start, stop, places[b] - places[a] - course


def _astray(places: Floats, spikes: Bools, fps: float) -> Bools:
    """Between a jump away and a jump back, and wherever a jump ends a frozen pose."""
    astray = np.zeros(len(places), bool)
    if not spikes.any():
        return astray
    jumps = [jump for jump in _breaks(places, spikes) if rot.length(jump[2]).max() > ASTRAY_METRES]
    while len(jumps) > 1:
        (start, _, away), (_, stop, back) = jumps.pop(0), jumps[0]
        cosine = rot.dot(rot.normalized(away.ravel()), rot.normalized(back.ravel()))
        if stop - start < ASTRAY_SECONDS * fps and cosine < -0.3:
            astray[start:stop] = True
            jumps.pop(0)
    for start, stop in signals.runs(np.abs(np.diff(places, axis=0)).max(axis=(1, 2)) < 1e-6):
        astray[start : stop + 1] |= spikes[stop]
    return astray


def _held_then_jumps(places: Floats, moves: Floats) -> int:
    held = 1
    while held < len(places) and np.abs(places[held] - places[0]).max() < 1e-5:
        held += 1
    moves = moves[held - 1 : held + 7]
    if len(moves) < 3 or moves[0] <= JUMP_METRES:
        return 0
    return held if moves[0] > JUMP_RATIO * signals.percentile(moves[1:], 50) else 0


def _zeroed(motion: Motion, frames: slice) -> Bools:
    """Where a limb that is otherwise captured has no rotation at all."""
    zeroed = np.zeros(len(motion), bool)
    for limb in known_limbs(motion.skeleton):
        if not motion.rotations[frames, limb[0], 0].all():
            blank = np.abs(motion.rotations[:, limb[:2], :3]).max(axis=(1, 2)) == 0
            # Keyframed limbs ease out of their rest pose, and a lost one snaps.
            for start, stop in signals.runs(blank):
                beside = motion.rotations[max(start - 1, 0) : stop + 1, limb[0], :3]
                zeroed[start:stop] |= np.abs(beside).max() > 0.1
    return zeroed[frames]
