"""Closing a stitched result into a loop.

The lap is spliced to itself several times over and planted like any other motion. The lap in the
middle then has the same join at both ends.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.joins import seams
from motiondb.joins.excerpts import cut_costs, trim_options
from motiondb.joins.finishing import feet_to_plant
from motiondb.joins.footing import followed
from motiondb.joins.lap_search import best_lap
from motiondb.joins.planting import plant
from motiondb.joins.spans import Span
from motiondb.joins.splice import end_to_end, splice
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import cycles, faults, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from motiondb.motion.labelling import contacts_by_name, labelled
from motiondb.motion.labels import Labels
from motiondb.motion.lap_travel import closed_steps, even_trajectory, laid, repeated_track
from motiondb.motion.laps import SETTLING_SECONDS, repeated
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.motion.rig import body_size
from motiondb.motion.take import Take
from motiondb.plan.plan import JoinSettings

FADE_SECONDS = 1.0  # over which what still differs from one planted lap to the next is taken out
LEVEL_SECONDS = 0.2  # to each side of the ends, where the floor's heights are compared
LEAST_FRAMES = 4
# For an adult. Lower limits warn of more loops that look well enough.
POOR_METRES = 0.15  # between the states at the two ends
CLIMB_METRES = 0.12  # less in a lap is a tilted floor


@dataclass(frozen=True, eq=False)
class Looped(Stitched):
    """A loop. Its last frame is a piece of its own, which repeats the first after the last seam."""

    @property
    def travel(self) -> float:
        """Metres from the start of one lap to the start of the next."""
        return float(rot.length(self.track[-1, :2] - self.track[0, :2]))

    @property
    def turn(self) -> float:
        """Radians to the left in each lap."""
        return float(self.track[-1, 2] - self.track[0, 2])

    @property
    def summary(self) -> str:
        return self.summary_at(1.0)

    def summary_at(self, scale: float) -> str:
        """On a body `scale` times as large."""
        seconds, degrees = (len(self.motion) - 1) / self.motion.fps, round(np.degrees(self.turn))
        moves = f"travels {scale * self.travel:.2f} m" if self.travel > 1e-6 else "stays in place"
        side = "left" if degrees > 0 else "right"
        turns = f" and turns {abs(degrees)} degrees {side}" if degrees else ""
        apart = 100 * self.seam_distances[-1]
        return f"a lap of {seconds:.2f} s {moves}{turns}; its ends were {apart:.1f} cm apart"


def looped(
    result: Stitched,
    *,
    open_start: bool,
    open_stop: bool,
    joins: JoinSettings,
    trim_seconds: float = 0.5,
) -> Looped:
    """`result` as a loop, whose last frame repeats its first, one lap's travel further on.

    An open end of a single piece goes wherever the best lap is. With several pieces it moves by at
    most `trim_seconds`. The loop has no plan, since none would reproduce it.
    """
    motion, margin = result.motion, seams.context_frames(result.motion.fps, joins.window_seconds)
    margin += signals.TAPS + 1
    size, where = body_size(motion.skeleton, motion), result.spans[0].label
    whole = _with_context(result, margin)
    start, stop = _ends(
        result, whole[margin:][: len(motion) + 1], open_start, open_stop, trim_seconds
    )
    frames = np.linspace(start, stop, round(stop - start) + 1)
    whole, rise = _levelled(whole, start + margin, stop + margin)
    assert motion.labels is not None
    labels = motion.labels.at(frames[:-1])
    lap = _closed(Span(whole, frames + margin, 0.0, where, (0, 0), labels), joins, size)

    spans = _played(result, frames)
    steps = ground.steps_of(lap.track)[np.arange(len(lap)) % (len(lap) - 1)]
    spliced = replace(end_to_end(spans, joins, motion.fps), steps=steps, contacts=lap.contacts)
    closed = _labelled(lap, labels, joins, size)
    loop = Looped(closed, spans, spliced, lap.track, lap.floor, lap.carried)
    if (apart := loop.seam_distances[-1]) > POOR_METRES * size:
        if len(result.spans) > 1:
            remedy = "End with a piece that is like the first."
        elif open_start and open_stop:
            remedy = "Give a clip that repeats its movement."
        else:
            remedy = "Leave the ends open, or give a range that begins and ends alike."
        cause = f"the loop's ends are {100 * apart:.0f} cm apart, so the wrap will show."
        warn(f"{cause} {remedy}", where)
    if abs(rise) > CLIMB_METRES * size:
        cause = f"the lap {'climbs' if rise > 0 else 'descends'} {100 * abs(rise):.0f} cm"
        warn(f"{cause}, which a loop cannot keep. Give a range on level ground.", where)
    return loop


def _ends(
    result: Stitched, take: Take, open_start: bool, open_stop: bool, trim_seconds: float
) -> tuple[float, float]:
    """In frames of the result. `take` is the result and the frame that would follow it."""
    motion, first, last = result.motion, result.spans[0], result.spans[-1]
    if motion.seconds < cycles.SHORTEST_SECONDS or len(motion) < LEAST_FRAMES:
        least = max(cycles.SHORTEST_SECONDS, LEAST_FRAMES / motion.fps)
        cause = f"{motion.seconds:.2f} s is too short for a loop."
        raise MotiondbError(f"{cause} Give at least {least:.2g} s.", first.label)
    if period := cycles.cycle_frames(motion):
        return 0, period
    if not open_start and not open_stop:
        return 0, len(motion)
    if len(result.spans) > 1:
        most = trim_seconds * motion.fps
        stops = trim_options(len(motion), -1, len(last), most * open_stop)
        starts = trim_options(0, 1, len(first), most * open_start)
        costs = cut_costs(take, stops, take, starts)
        stop, start = np.unravel_index(costs.argmin(), costs.shape)
        return float(starts[start]), float(stops[stop])
    sound = np.pad(faults.sound_frames(motion), (0, 1), "edge")
    ends = best_lap(take, sound, open_start=open_start, open_stop=open_stop)
    if ends is None or round(ends[1] - ends[0]) < LEAST_FRAMES:
        raise MotiondbError(
            f"no whole stride or repetition was found in {motion.seconds:.2f} s. Give a longer "
            "range, or give both of its ends to loop it as it is.",
            first.label,
        )
    if not sound[int(ends[0]) : int(ends[1])].all():
        warn("every lap has a glitch in it, and will pop. Give a cleaner clip.", first.label)
    return ends


def _with_context(result: Stitched, reach: int) -> Take:
    """The result, with `reach` frames of the capture before it and as many after it."""
    own = result.take()
    poses = own.poses

    def beyond(span: Span, end: int, way: int) -> Take:
        """Outwards from an end, and shifted by whatever joins and planting did to that end."""
        tempo = np.diff(span.frames)[end]
        take = span.take.at(span.frames[:-1][end] + way * tempo * np.arange(reach + 1))
        turns, places = take.poses.rotations, take.poses.translations
        turns = rot.multiply(poses.rotations[end], rot.inverse(turns[0]), turns)
        places = places + poses.translations[end] - places[0]
        shifted = replace(poses, rotations=turns, translations=places)
        return replace(take, poses=shifted, track=laid(take.track, 0, own.track[end]))

    parts = beyond(result.spans[0], 0, -1)[:0:-1], own, beyond(result.spans[-1], -1, 1)[1:]
    rotations = np.concatenate([part.poses.rotations for part in parts])
    translations = np.concatenate([part.poses.translations for part in parts])
    return replace(
        own,
        poses=replace(poses, rotations=rotations, translations=translations),
        track=np.vstack([part.track for part in parts]),
        contacts=np.vstack([part.contacts for part in parts]),
    )


def _levelled(take: Take, start: float, stop: float) -> tuple[Take, float]:
    """With the floor's rise over the lap taken out evenly, so that no foot sinks at the wrap."""
    joints, reach = foot_joints(take.poses.skeleton), round(LEVEL_SECONDS * take.poses.fps)
    first, second = (take.at(end + np.arange(-reach, reach + 1.0)) for end in (start, stop))
    weights = (first.contacts * second.contacts)[:, : len(joints)]
    rises = (second.poses.world_positions - first.poses.world_positions)[:, joints, 1]
    rise = float((weights * rises).sum() / (weights.sum() + 0.1))
    ramp = (np.arange(len(take)) - (start + stop) / 2) / (stop - start)
    body = [ground.body_joint(take.poses.skeleton)]
    poses = ground.moved(take.poses, rot.IDENTITY, np.outer(ramp, [0, -rise, 0]), body)
    return replace(take, poses=poses), rise


def _closed(span: Span, joins: JoinSettings, size: float) -> Take:
    """The lap and the frame that begins the next."""
    take, period, fps = span.take, len(span), span.take.poses.fps
    fade = min(period, max(1, round(FADE_SECONDS * fps)))
    settling = round((SETTLING_SECONDS + joins.window_seconds) * fps)
    before, after = -(-settling // period), -(-(settling + fade) // period)
    require_room((before + 1 + after) * period, len(take.poses.skeleton))
    spliced = splice([span] * (before + 1 + after), joins)
    feet = feet_to_plant(spliced, joins)
    middle = before * period + np.arange(period)
    steps = closed_steps(followed(spliced, feet)[middle], fps, size)
    lap = ground.integrate(steps, take.at(span.frames[:1]).track[0])
    track = repeated_track(lap, before, after)[:-1]
    ground.place(spliced.poses, track, take.floor, take.carried)
    # Straightening moves the feet all through the lap.
    plant(spliced.poses, feet, track, take.floor, np.ones(len(track), bool), joins.planting)
    poses = ground.in_place(spliced.poses.motion(), track, take.floor, take.carried)

    # The lap starts as the next one does, and eases into itself: so it ends where it starts.
    own, following = poses.at(middle), poses.at(middle[:fade] + period)
    share = signals.ease(np.arange(fade) / fade)[:, None]
    rotations, translations = own.rotations.copy(), own.translations.copy()
    rotations[:fade] = rot.slerp(following.rotations, rotations[:fade], share)
    translations[:fade] += (1 - share[..., None]) * (following.translations - translations[:fade])
    frames = np.arange(period + 1) % period
    poses = replace(poses, rotations=rotations[frames], translations=translations[frames])
    return replace(take, poses=poses, track=lap, contacts=spliced.contacts[frames])


def _labelled(lap: Take, labels: Labels, joins: JoinSettings, size: float) -> Motion:
    """`labels` are of the frames before the last."""
    motion, index = lap.placed(), np.arange(len(lap))
    frames = index % len(labels)
    wrap = np.minimum(index, index[::-1]) <= round(joins.window_seconds * motion.fps)
    labels = replace(
        labels[frames],
        seam=labels.seam[frames] | wrap,
        contacts=contacts_by_name(motion.skeleton, lap.contacts),
        trajectory=even_trajectory(lap.track, motion.fps, size),
    )
    # Labels with a trajectory count as complete, and one lap alone is too short to be tagged.
    laps = repeated(motion.with_labels(labels), 1, 1)
    tags = labelled(laps.with_labels(laps.labels and replace(laps.labels, trajectory=None))).tags
    tags = {tag: own[len(lap) - 1 + frames] for tag, own in tags.items()}
    return motion.with_labels(
        replace(labels, tags={t: own for t, own in tags.items() if own.any()}, loop=True)
    )


def _played(result: Stitched, frames: Floats) -> list[Span]:
    """The result's spans, cut to the lap's `frames`, and then the frame that repeats the first."""

    def part(span: Span, own: Floats) -> Span:
        index, (start, stop) = np.arange(len(span) + 1), span.seconds
        first, last = start + (stop - start) * own[[0, -1]] / len(span)
        return replace(
            span,
            frames=np.interp(own, index, span.frames),
            steer=np.interp(own[:-1], index[:-1], np.broadcast_to(span.steer, len(span))),
            seconds=(float(first), float(last)),
            labels=span.labels.at(own[:-1]),
        )

    starts = [0, *result.seams]
    edges = [0, *np.searchsorted(frames[:-1], result.seams), len(frames) - 1]
    spans = [
        part(span, frames[low : high + 1] - start)
        for span, start, (low, high) in zip(result.spans, starts, pairwise(edges), strict=True)
        if high > low
    ]
    return [*spans, part(spans[0], np.arange(2.0))]
