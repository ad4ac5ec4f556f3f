"""One shot: a calm path for the camera, and then the lens and aim that hold the subject."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.errors import warn
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.stage import aiming
from motiondb.stage.bearings import Stand
from motiondb.stage.camera_track import Move
from motiondb.stage.clearance import FLOOR_GAP, least_heights, lifted
from motiondb.stage.composition import STEP_SECONDS, Composition
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.steadying import above, within
from motiondb.stage.ways import way_of

_PROMISE = 0.03
_DRIFT_SECONDS = (1.2, 0.7)  # the blur of the path in a wide shot, and in a close one
_LEASH = 0.08  # of the camera's distance: how far its pivot may be from the subject
_SWAY = 0.025  # statures that a body sways by, which the camera's place never answers
_HOLD_SECONDS = 2.0  # how long before and after a leap or a reach the picture makes room
_SAFE = 0.9  # the share of the picture's width and height that outlines keep within
_HEADS_WIDTH = 0.75  # of that, for the heads of a two-shot, which leaves room for their backs
_OUTLINE_RATE = 20  # a second; the margin covers what a limb does in between
_LEAD_SECONDS, _MOST_LEAD = 0.2, 0.07  # room ahead of travel, and its limit in picture widths
_TRIPOD_GAP = 0.4  # statures
_BACK_OFF = 1.3 ** np.arange(13)  # times the distance, tried in turn


def framed(view: Composition, stand: Stand, everyone: list[Silhouette]) -> Move:
    """The camera over `view.times`."""
    spot, count = view.spot(stand.bearing), len(view.times)
    lens = np.full(count, view.lens)
    if stand.distance is not None:
        lens = view.span / (2 * stand.distance)
    path = _path(view, view.span / (2 * float(lens.mean())))
    lowest = (FLOOR_GAP * view.stature - path[:, 1]) * 2 * lens / view.span
    stand = replace(stand, pitch=np.maximum(stand.pitch, np.arcsin(lowest.clip(-1, 0.5))))
    pivot, depth = _fitted(view, stand, path, spot, lens)
    if view.shot.kind == "fixed":
        place = _tripod(view, stand, pivot, depth * _slant(spot, lens))
        stand = Stand(*aiming.angles_of(place - path))
        spot = view.spot(stand.bearing)
        pivot, depth = _fitted(view, stand, path, spot, lens)
        place[:, 1] = max(place[0, 1], least_heights(everyone, view.times, place).max())
        span = 2 * lens * depth
        if view.size is None:
            lens = np.full(count, max(view.lens, aiming.lens_for(pivot - place, spot, span).max()))
    else:
        span = 2 * lens * depth
        place = _dolly(view, stand, pivot, depth * _slant(spot, lens))
        place = lifted(place, everyone, view.times, view.rate)
    if view.shot.size is not None and span.max() > (1 + _PROMISE) * view.span:
        warn(f"{view.label} is wider than its size, to hold everyone in it. Ask for a wider one.")
    return _operated(view, place, pivot, spot, lens, span)


def _slant(spot: Floats, lens: Floats) -> Floats:
    """The distance to what is on `spot`, over its depth."""
    return np.sqrt(1 + rot.dot(spot, spot) * lens**2)


def _path(view: Composition, distance: float) -> Floats:
    """Where the mark drifts: without its steps, but never far from it."""
    slow, quick = _DRIFT_SECONDS[view.is_close] * view.rate, STEP_SECONDS * view.rate
    leash = max(_LEASH * distance * min(view.aspect, 1), 2 * _SWAY * view.stature)
    if view.shot.kind == "fixed":
        leash /= 2  # what a dolly lags by is made up by panning, but here the path is the pan
    path = np.empty(view.mark.shape)
    for axis, mark in enumerate(view.mark.T):
        guide, near = (signals.smooth(mark, sigma, level_ends=axis == 1) for sigma in (slow, quick))
        path[:, axis] = within(guide, near - leash, near + leash, slow / 2)
    return path


def _fitted(
    view: Composition, stand: Stand, path: Floats, spot: Floats, lens: Floats
) -> tuple[Floats, Floats]:
    """The point to put on `spot`, and the depth at which those who must be seen are."""
    depth, alone = view.span / (2 * lens), len(view.figures) == 1
    must_fit = view.size is None or not alone
    if not must_fit and not view.is_free:
        return path, depth
    sight = -way_of(stand.bearing, stand.pitch)
    right, up, ahead = axes = aiming.axes_of(*aiming.aim(sight, spot, lens))
    roomy = view.is_close and view.shot.size is None
    normals = _frame_normals(axes, lens, view.aspect * (_HEADS_WIDTH if roomy else 1))
    slopes = -rot.dot(normals, ahead[:, None])
    origin, hold = path if view.is_free else view.mark, _HOLD_SECONDS * view.rate
    reach = above(_outline(view, normals, origin), hold)
    shift = np.zeros((len(path), 2))
    if view.is_free:
        shift = (reach[:, ::2] - reach[:, 1::2]) / 2
        if alone:
            most = _MOST_LEAD * view.span * view.aspect * min(view.aspect, 1) ** 2
            lead = _LEAD_SECONDS * view.calm(rot.dot(signals.rate(path, view.rate), right))
            shift[:, 0] = most * np.tanh(lead / most)
    if must_fit:
        signs = np.array([1, -1, 1, -1])
        room = np.maximum(slopes - signs * (spot * lens[:, None]).repeat(2, axis=1), 0.1 * slopes)
        needed = ((reach - signs * shift.repeat(2, axis=1)) / room).max(axis=1)
        depth = above(np.maximum(depth, needed), hold / 2)
    return path + shift[:, :1] * right + shift[:, 1:] * up, depth


def _frame_normals(axes: tuple[Floats, Floats, Floats], lens: Floats, aspect: float) -> Floats:
    """(samples, 4, 3): outward from the right, left, top and bottom of the safe area."""
    right, up, ahead = axes
    slopes = _SAFE * lens[:, None] * np.array([aspect, aspect, 1, 1])
    return np.stack([right, -right, up, -up], axis=1) - slopes[..., None] * ahead[:, None]


def _outline(view: Composition, normals: Floats, origin: Floats) -> Floats:
    """(samples, 4): how far the bodies reach along `normals` from `origin`."""
    count = len(view.times)
    some = np.union1d(np.arange(0, count, max(1, int(view.rate / _OUTLINE_RATE))), count - 1)
    times, ways, reach = view.times[some], normals[some], np.full((len(some), 4), -np.inf)
    for figure in view.figures:
        reach = np.maximum(reach, figure.reach(times, ways, head_only=view.is_close))
    reach -= rot.dot(ways, origin[some, None])
    return np.column_stack([np.interp(view.times, times, side) for side in reach.T])


def _tripod(view: Composition, stand: Stand, pivot: Floats, distance: Floats) -> Floats:
    """One place, so far back that the subject at its nearest is at `distance`."""
    if view.is_close:
        least = _TRIPOD_GAP * view.stature + 2 * rot.length(view.mark - pivot).max()
        if least > distance.max():
            _warn_of_retreat(view)
        distance = np.maximum(distance, least)
    centre = (pivot.min(axis=0) + pivot.max(axis=0)) / 2
    way = way_of(stand.bearing[0])
    level, along = distance * np.cos(stand.pitch), (pivot - centre) @ way
    across = (pivot - centre) @ np.array([way[2], 0, -way[0]])
    place = centre + way * (along + np.sqrt(np.maximum(level**2 - across**2, 0))).max()
    place[1] = np.median(pivot[:, 1] + distance * np.sin(stand.pitch))
    return np.tile(place, (len(pivot), 1))


def _dolly(view: Composition, stand: Stand, pivot: Floats, distance: Floats) -> Floats:
    """Places that keep the distance to the subject, and stay out of its reach."""
    way = way_of(stand.bearing, stand.pitch)
    nearer: Floats = np.zeros(len(pivot))
    if view.size is not None:  # moving in and out spares the picture most of the zooming
        wanted = signals.smooth(rot.dot(view.mark - pivot, way), STEP_SECONDS * view.rate)
        slack = np.maximum(aiming.SIZE_SLACK / 2 * distance, _SWAY * view.stature / 2)
        nearer = within(view.calm(wanted), wanted - slack, wanted + slack, view.rate / 2)
    # Any nearer than the head strays, and it would pass around the lens.
    nearest = 2 * rot.length(view.mark - pivot) if view.is_close else 0
    for factor in _BACK_OFF[(nearest / distance).max() <= _BACK_OFF]:
        place = pivot + way * (factor * distance + nearer)[:, None]
        if (least_heights(view.few, view.times, place, floor=False) <= place[:, 1]).all():
            break
    else:
        return pivot + way * (distance + nearer)[:, None]
    if factor > 1:
        _warn_of_retreat(view)
    return place


def _warn_of_retreat(view: Composition) -> None:
    if view.shot.focal_mm is not None:
        warn(
            f"{view.label} would touch its subject with {view.shot.focal_mm:g} mm, so it is from "
            "further off with a longer lens. Give a greater focal_mm."
        )


def _operated(
    view: Composition, place: Floats, pivot: Floats, spot: Floats, lens: Floats, span: Floats
) -> Move:
    """Aimed at the pivot, but for what it takes to hold the true mark's size and spot."""
    sight = view.mark - place
    if view.size is not None:
        if view.is_free:
            exact = span / (2 * np.maximum(rot.dot(sight, rot.normalized(pivot - place)), 1e-3))
        else:
            exact = aiming.lens_for(sight, spot, span)
        if view.shot.kind == "fixed":
            guide = np.exp(signals.smooth(np.log(exact), 2 * STEP_SECONDS * view.rate))
        else:
            slow = aiming.lens_for(signals.smooth(sight, 2 * STEP_SECONDS * view.rate), spot, span)
            guide = np.where(np.abs(np.log(slow / lens)).max() < 0.1, lens, slow)
        lens = aiming.zoomed(guide, exact, view.rate)
    for may_zoom in (view.size is not None, False):
        yaw, pitch = aiming.aim(pivot - place, spot, lens)
        if not view.is_free:
            yaw, pitch = aiming.panned((yaw, pitch), sight, spot, lens, view.aspect, view.rate)
        right, up, ahead = aiming.axes_of(yaw, pitch)
        depth = np.maximum(rot.dot(sight, ahead), 1e-3)
        # Off the centre of a wide lens, panning changes the size too.
        if not may_zoom or np.abs(2 * depth * lens / span - 1).max() < 0.8 * _PROMISE:
            break
        lens = aiming.zoomed(lens, span / (2 * depth), view.rate)
    if view.shot.screen is not None:
        seen = np.column_stack([rot.dot(sight, right), rot.dot(sight, up)])
        off = (seen / (depth * lens)[:, None] - spot) / np.array([2 * view.aspect, 2])
        if (worst := rot.length(off).max()) > _PROMISE:
            warn(
                f"{view.label} misses its place on screen by up to {worst:.0%}. "
                "Give it less pitch, a longer lens or a place nearer the centre."
            )
    return Move(place, yaw, pitch, lens, depth, pivot)
