"""Where around its subjects the camera stands. A bearing is its heading as seen from them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.errors import warn
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.stage.action_line import OFF_LINE, ON_LINE, Line, sides
from motiondb.stage.composition import HANDFUL, Composition
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.steadying import steady_heading, within

_TURN_SECONDS = 0.8  # longer sits out slower spins, and lags more in a real turn
_THREE_QUARTERS, _PORTRAIT = math.radians(38), math.radians(28)
_TRAVEL_WEIGHT, _TRIPOD_TRAVEL_WEIGHT, _HIDING_WEIGHT = 0.4, 1.5, 3.0  # against the best front
_BODY_WIDTH = 0.35  # statures
_GLANCES = 48  # moments at which a bearing is judged
_BEHIND_FOIL, _NEAREST_FOIL = 0.65, 0.3  # statures
_WIDEST_LENS = 0.4  # over a shoulder, which is 30 mm
_FOIL_APART = 0.42  # of the picture's width, between the two heads


@dataclass(frozen=True, eq=False)
class Stand:
    """Radians around the mark and above it, and metres from it unless the lens says how many."""

    bearing: Floats
    pitch: Floats
    distance: Floats | None = None


def stand_for(view: Composition, line: Line, side: int, everyone: list[Silhouette]) -> Stand:
    """`side` is the one of `line` to keep to, or 0."""
    shot = view.shot
    if view.foil is not None:
        return _over_shoulder(view, view.foil, line, side)
    if shot.kind == "two-shot":
        bearing = _square_on(view, line, side) + math.radians(shot.angle or 0)
    else:
        front = steady_heading(view.facing, _TURN_SECONDS * view.rate)
        if shot.kind != "follow" or (shot.angle is None and not view.is_close):
            front = np.full(len(front), front[0])
        if shot.angle is None:
            bearing = front + _best_angle(view, front, line, side, everyone)
        else:
            bearing = front + math.radians(shot.angle)
    bearing = _on_side(view, bearing, line, side)
    if shot.kind == "orbit":
        bearing = bearing + math.radians(shot.orbit_degrees) * (view.times - shot.start)
    elif shot.kind == "follow" and line.joins and side and np.ptp(bearing):
        bearing = _kept_on_side(view, bearing, line, side)
    return Stand(bearing, view.pitch())


def _best_angle(
    view: Composition, front: Floats, line: Line, side: int, everyone: list[Silhouette]
) -> float:
    """From `front`: the one that shows faces and travel best, and hides the fewest."""
    count = 1 if view.shot.kind == "orbit" else max(_GLANCES, int(np.ptp(view.times)) // 4)
    glances = np.unique(np.linspace(0, len(front) - 1, min(count, 8 * _GLANCES)).astype(int))
    times, angles = view.times[glances], np.radians(np.arange(-180.0, 180, 4))
    bearings = front[glances] + angles[:, None]
    facing, travel = view.facing[glances], Line(tuple(view.few), False).ways(times)
    turned = ground.wrapped(bearings - np.angle(facing))
    best = _PORTRAIT if view.is_close else _THREE_QUARTERS
    # The first term has a peak on each side of the face, and the second settles a tie.
    score = np.abs(facing) * (np.cos(np.abs(turned) - best) + 0.01 * np.sin(turned))
    if not view.is_close:
        weight = _TRIPOD_TRAVEL_WEIGHT if view.shot.kind == "fixed" else _TRAVEL_WEIGHT
        score += weight * (travel != 0) * np.abs(np.sin(bearings - np.angle(travel))).clip(0, 0.8)
    if len(view.figures) <= HANDFUL:
        score -= _HIDING_WEIGHT * _hidden(view, times, bearings, everyone)
    total = score.mean(axis=1)
    if side and (way := line.ways(times[:1])[0]):
        total[side * np.sin(bearings[:, 0] - np.angle(way)) < math.sin(OFF_LINE)] = -np.inf
    return float(angles[total.argmax()])


def _hidden(
    view: Composition, times: Floats, bearings: Floats, everyone: list[Silhouette]
) -> Floats:
    """(angles, times): how much of those in the shot is behind somebody."""
    places = {figure: ground.planar(figure.middle(times)[:, ::2]) for figure in everyone}
    hidden, turn = np.zeros(bearings.shape), np.exp(-1j * bearings)
    for figure in view.figures:
        offsets = {other: places[other] - places[figure] for other in places if other is not figure}
        worst = np.zeros(bearings.shape)
        for other in sorted(offsets, key=lambda other: np.abs(offsets[other]).min())[:HANDFUL]:
            seen = offsets[other] * turn
            cover = 1 - np.abs(seen.imag) / (_BODY_WIDTH * view.stature)
            worst = np.maximum(worst, cover * (seen.real > 0) * other.shown(times))
        hidden += worst / len(view.figures)
    return hidden


def _square_on(view: Composition, line: Line, side: int) -> Floats:
    """Squared, the line has no direction, so two who pass each other do not swing the camera."""
    ways = line.ways(view.times)
    if np.abs(ways).max() < 1e-6:
        return steady_heading(view.facing, _TURN_SECONDS * view.rate)
    bearing = steady_heading(ways**2, _TURN_SECONDS * view.rate) / 2 + np.pi / 2
    if side and ways[0]:
        wrong = side * math.sin(bearing[0] - np.angle(ways[0])) < 0
    else:
        wrong = np.real(view.facing * np.exp(-1j * bearing)).mean() < 0
    return bearing + np.pi * wrong


def _on_side(view: Composition, bearing: Floats, line: Line, side: int) -> Floats:
    """Mirrored in the line, if it would cut across it."""
    way = line.ways(view.times[:1])
    turn = bearing[:1] - np.angle(way)
    if not way[0] or side * sides(turn)[0] >= 0:
        return bearing
    if view.shot.angle is not None:
        warn(
            f"{view.label} would cross the line of action at an angle of {view.shot.angle:g}, so "
            "it is mirrored. Set cross_line, or ease into it, to cross."
        )
    return bearing - 2 * ground.wrapped(turn[0])


def _kept_on_side(view: Composition, bearing: Floats, line: Line, side: int) -> Floats:
    """A subject who turns away does not drag the camera over the line."""
    heading = steady_heading(line.ways(view.times), _TURN_SECONDS * view.rate)
    if np.ptp(heading) > np.pi / 2:
        return bearing  # they change places, which is seen
    square = heading + side * np.pi / 2
    square += math.tau * round((bearing[0] - square[0]) / math.tau)
    room = max(np.pi / 2 - OFF_LINE, abs(bearing[0] - square[0]) - ON_LINE)
    guide = bearing.clip(square - room, square + room)
    if np.array_equal(guide, bearing):
        return bearing
    return within(view.calm(guide), square - room, square + room, _TURN_SECONDS * view.rate)


def _over_shoulder(view: Composition, foil: Silhouette, line: Line, side: int) -> Stand:
    """Behind the foil, and so far round that the two heads share the picture."""
    shot, own, stature = view.shot, view.figures[0].build, foil.build.stature
    apart = view.mark_of(foil) - view.mark
    ways = ground.planar(apart[:, ::2])
    heading = steady_heading(ways, _TURN_SECONDS * view.rate / 2)
    gap = np.maximum(view.calm(rot.length(apart)), 0.2 * stature)
    # Far from each other, a longer lens keeps the foil from towering over the subject.
    distance = gap + np.maximum(_BEHIND_FOIL * stature, 0.8 * gap)
    distance = np.maximum(distance, view.span / (2 * _WIDEST_LENS))
    if shot.focal_mm is not None:
        asked = view.span / (2 * view.lens)
        distance = np.maximum(asked, gap + _NEAREST_FOIL * stature)
        if distance.max() > 1.03 * asked:
            warn(
                f"{view.label} cannot be that close from behind '{foil.name}' with "
                f"{shot.focal_mm:g} mm, so its lens is longer. Leave focal_mm out."
            )
    if shot.angle is not None:
        bearing = _on_side(view, heading + math.radians(shot.angle), line, side)
    else:
        # Metres at the subject's distance, where the foil's head looks larger than it is.
        heads = own.head_width + foil.build.head_width * distance / (distance - gap)
        clear = (heads + own.head_width) / 2
        seen = np.arctan(np.maximum(_FOIL_APART * view.aspect * view.span, clear) / distance)
        turn = np.arcsin(np.minimum(distance * np.sin(seen) / gap, 1)) - seen
        if side:
            hand = side if line.figures[0] is view.figures[0] else -side
        elif shot.screen is not None and shot.screen[0] != 0.5:
            hand = 1 if shot.screen[0] > 0.5 else -1
        else:
            hand = 1 if np.imag(view.facing * np.conj(ways)).mean() >= -0.05 else -1
        bearing = heading + hand * turn.clip(2 * ON_LINE, _THREE_QUARTERS)
    pitch = view.pitch()
    if shot.pitch is None:  # along the line of their eyes
        pitch = view.calm(np.arctan2(apart[:, 1], gap)).clip(-0.6, 0.8) + math.radians(1)
    return Stand(bearing, pitch, distance)
