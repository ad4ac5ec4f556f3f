"""From a list of shots to the camera at every moment."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from motiondb.errors import MotiondbError, require_between, require_type, suggestion, warn
from motiondb.kernels import Floats
from motiondb.stage.action_line import Continuity
from motiondb.stage.bearings import stand_for
from motiondb.stage.camera_blocking import Blocking
from motiondb.stage.camera_track import CameraTrack, Move
from motiondb.stage.checks import LATEST_SECONDS
from motiondb.stage.composition import Composition
from motiondb.stage.easing import eased
from motiondb.stage.framing import framed
from motiondb.stage.shots import PAIR_KINDS, SIZES, Shot
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.subjects import Subject

_RATES = (48, 125)  # the least and the most samples a second
_CLOSE_RATES = (96, 250)  # in a close-up, a millimetre between samples shows
_LEAST_SAMPLES = 4
_LEAST_EASE = 0.05  # seconds; any quicker is a cut


def solve_shots(
    shots: Sequence[Shot], subjects: Sequence[Subject], seconds: float, aspect: float
) -> CameraTrack:
    """`aspect` is the picture's width over its height. Until the first shot, all are in view."""
    everyone = _figures(subjects, seconds, aspect)
    shots = _in_order(shots, everyone, seconds)
    rate = _rate(subjects, shots)
    ends = [*(shot.start for shot in shots[1:]), seconds]
    eases = [_ease(shot, end) for shot, end in zip(shots, ends, strict=True)]
    continuity, moves = Continuity(), list[tuple[float, Move]]()
    for shot, end, ease, overrun in zip(shots, ends, eases, [*eases[1:], 0], strict=True):
        figures, foil = _cast(shot, everyone)
        first, times = math.floor(shot.start * rate), _times(shot.start, end, overrun, rate)
        view = Composition(shot, figures, foil, times, rate, aspect)
        line = continuity.line_for(view.cast if len(view.cast) <= 2 else view.few)
        may_cross = shot.cross_line or (ease > 0 and shot.angle is not None)
        side = 0 if may_cross else continuity.side_for(line)
        blocking = Blocking(view, end, ease, everyone)
        stand = blocking.avoided(stand_for(view, line, side, everyone), line, side)
        move = framed(view, stand, everyone)
        blocking.report(move)
        if ease:
            during = _times(shot.start, min(shot.start + ease, end), 0, rate)
            start, old = moves[-1]
            old = old[first - math.floor(start * rate) :]
            shares = ((during - shot.start) / ease).clip(0, 1)
            move = eased(old, move, view, shares, everyone)
        moves.append((shot.start, move))
        last = min(round(end * rate) - first, len(times) - 1)
        continuity.note(view.cast, move.place[last], float(times[last]))
    cuts = tuple(shot.start for shot, ease in zip(shots, eases, strict=True) if not ease)
    return CameraTrack(moves, rate, cuts[1:])


def _figures(subjects: Sequence[Subject], seconds: float, aspect: float) -> list[Silhouette]:
    require_between("the film's length", seconds, 0, LATEST_SECONDS, "seconds")
    require_between("the picture's width over its height", aspect, 0.01, 100)
    if not subjects:
        raise MotiondbError("there is nobody to film. Give at least one subject.")
    return [Silhouette(subject) for subject in subjects]


def _rate(subjects: Sequence[Subject], shots: list[Shot]) -> float:
    """Samples a second, which fall on the frames of the finest motion."""
    fps = max(subject.motion.fps for subject in subjects)
    tight = any(s.size in SIZES[:2] or (isinstance(s.size, float) and s.size > 3) for s in shots)
    least, most = _CLOSE_RATES if tight else _RATES
    return fps * math.ceil(least / fps) / math.ceil(fps / most)


def _times(start: float, end: float, overrun: float, rate: float) -> Floats:
    """Samples that cover a shot, and the `overrun` seconds in which the next eases out of it."""
    first = math.floor(start * rate)
    last = max(math.ceil((end + overrun) * rate), first + _LEAST_SAMPLES - 1)
    if overrun:
        last = max(last, math.floor(end * rate) + _LEAST_SAMPLES - 1)
    return np.arange(first, last + 1) / rate


def _in_order(shots: Sequence[Shot], everyone: list[Silhouette], seconds: float) -> list[Shot]:
    for shot in shots:
        require_type(shot, Shot, "Give a list of shots.")
        _cast(shot, everyone)  # so that a wrong name is refused before any work
    ordered = sorted(shots, key=lambda shot: shot.start)
    for one, following in pairwise(ordered):
        if one.start == following.start:
            raise MotiondbError(f"two shots start at {one.start:g} s. Give each its own start.")
    kept = [shot for shot in ordered if shot.start < seconds or not shot.start]
    if late := ordered[len(kept) :]:
        warn(f"the film ends at {seconds:g} s, so shots from {late[0].start:g} s on are left out.")
    return kept if kept and not kept[0].start else [Shot(), *kept]


def _ease(shot: Shot, end: float) -> float:
    if not shot.start or min(shot.ease_seconds, end - shot.start) < _LEAST_EASE:
        return 0
    if shot.ease_seconds > end - shot.start + 1e-6:
        warn(
            f"the shot at {shot.start:g} s lasts {end - shot.start:g} s, so it eases in over that "
            f"time and not {shot.ease_seconds:g} s."
        )
    return min(shot.ease_seconds, end - shot.start)


def _cast(shot: Shot, everyone: list[Silhouette]) -> tuple[list[Silhouette], Silhouette | None]:
    """Those who are framed, and the one whose shoulder we look over."""
    subject, other = (_found(who, everyone) for who in (shot.subject, shot.other))
    if shot.kind not in PAIR_KINDS:
        return [subject] if subject else everyone, None
    where = f"the shot at {shot.start:g} s"
    if len(everyone) < 2:
        raise MotiondbError(f"{where} needs two people. Add one, or use another kind.")
    if subject and subject is other:
        raise MotiondbError(f"{where} has '{subject.name}' twice. Name two people.")
    if len(everyone) > 2 and not (subject and other):
        raise MotiondbError(f"{where} could be of any two. Give both subject and other.")
    subject = subject or next(figure for figure in everyone if figure is not other)
    other = other or next(figure for figure in everyone if figure is not subject)
    return ([subject, other], None) if shot.kind == "two-shot" else ([subject], other)


def _found(who: str | int | None, everyone: list[Silhouette]) -> Silhouette | None:
    if who is None:
        return None
    if isinstance(who, int):
        if who > len(everyone):
            raise MotiondbError(f"no subject {who}. Give a number from 1 to {len(everyone)}.")
        return everyone[who - 1]
    named = [figure for figure in everyone if figure.name == who] or [
        figure for figure in everyone if figure.name.lower() == who.lower()
    ]
    if len(named) > 1:
        raise MotiondbError(f"{len(named)} subjects are called '{who}'. Give a number instead.")
    if not named:
        raise MotiondbError(f"no subject '{who}'. {suggestion(who, (f.name for f in everyone))}")
    return named[0]
