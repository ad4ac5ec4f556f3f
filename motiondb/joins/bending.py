"""Bending the ground root onto a path with the least change to its own steps."""

from __future__ import annotations

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.plan.targets import Guide

KNOT_SECONDS = 0.1
# Each is the amount that costs as much as any of the others.
GAP_METRES = 0.008  # beside the path; any stiffer and the body's sway is ironed out
ALONG_METRES = 0.15  # ahead of or behind where the plan expects to be
SLIP_SPEED = 0.04  # m/s that the steps do not account for
SLIP_CHANGE = 0.25  # m/s²
STEER_RATE = 0.25  # radians/s
STEER_CHANGE = 1.0  # radians/s²
TIP_METRES, TIP_RADIUS = 0.006, 0.3  # inside the tip of a corner that is tighter than this
END_METRES = 0.002
ROUNDS = 6


def bend(steps: Floats, steered: Floats, guide: Guide, along: Floats, fps: float) -> Floats:
    """The track (frames, 3) that lies on `guide` and differs least from `steps`.

    `steered` is a track of about the right headings, and `along` is about how many metres along
    the guide each frame should be.
    """
    frames = len(along)
    own = ground.integrate(steps[:-1], steered[0])
    if frames < 2:
        return own
    knots = np.linspace(0, frames - 1, max(2, round(frames / fps / KNOT_SECONDS) + 1))
    seconds = knots[1] / fps
    captured = ground.steps_of(signals.interpolate(own, knots))
    expected = signals.interpolate(along, knots)
    place, _ = guide.at(expected)
    heading = _first_headings(signals.interpolate(steered, knots), place, seconds)
    progress = expected.copy()
    for _ in range(ROUNDS):
        change = _improvement(place, heading, captured, guide, progress, expected, seconds)
        place, heading = place + ground.planar(change), heading + change[:, 2]
        near, direction = guide.at(progress)
        progress += np.clip(((place - near) / direction).real, -0.1, 0.1)

    at_frames = np.arange(frames) / knots[1]
    turned = own[:, 2] + signals.interpolate(
        heading - signals.interpolate(own[:, 2], knots), at_frames
    )
    track = ground.integrate(
        np.column_stack([steps[:-1, :2], np.diff(turned)]), np.array([0, 0, turned[0]])
    )
    slip = ground.points_of(place) - signals.interpolate(track[:, :2], knots)
    track[:, :2] += signals.interpolate(slip, at_frames)
    return track


def _first_headings(steered: Floats, place: ground.Planar, seconds: float) -> Floats:
    """The steered headings, without their slow drift from the guide's course."""
    drift = np.gradient(place) * np.gradient(ground.planar(steered)).conj()
    drift = signals.smooth(ground.points_of(drift), 0.5 / seconds, level_ends=True)
    return steered[:, 2] + np.unwrap(np.angle(ground.planar(drift) + 1e-5))


def _improvement(
    place: ground.Planar,
    heading: Floats,
    captured: Floats,
    guide: Guide,
    progress: Floats,
    expected: Floats,
    seconds: float,
) -> Floats:
    """One Gauss-Newton step for x, z and the heading at each knot."""
    count = len(place)
    system = Banded(3 * count, 8)
    walked = ground.planar(captured) * np.exp(1j * heading[:-1])
    slips, levers = ground.points_of(np.diff(place) - walked), ground.points_of(1j * walked)
    for axis, (slip, lever) in enumerate(zip(slips.T, levers.T, strict=True)):
        terms = [(axis, -1.0), (2, -lever), (axis + 3, 1.0)]
        system.add(count - 1, terms, -slip, (SLIP_SPEED * seconds) ** -2, 3)
        terms = [(axis, 1.0), (2, lever[:-1]), (axis + 3, -2.0), (5, -lever[1:]), (axis + 6, 1.0)]
        system.add(count - 2, terms, -np.diff(slip), (SLIP_CHANGE * seconds**2) ** -2, 3)
    steer = np.diff(heading) - captured[:, 2]
    system.add(count - 1, [(2, -1), (5, 1)], -steer, (STEER_RATE * seconds) ** -2, 3)
    system.add(
        count - 2, [(2, 1), (5, -2), (8, 1)], -np.diff(steer), (STEER_CHANGE * seconds**2) ** -2, 3
    )
    system.add(count, [(2, 1)], 0.0, 1.0, 3)  # damping, for a character that stands still

    near, direction = guide.at(progress)
    miss = (near - place) / direction
    for way, target, scale in (
        (1j * direction, miss.imag, GAP_METRES),
        (direction, miss.real + expected - progress, ALONG_METRES),
    ):
        scales = np.full(count, scale)
        scales[[0, -1]] = END_METRES
        system.add(count, [(0, way.imag), (1, way.real)], target, scales**-2, 3)
    # A walk can stay beside the guide and still cut a corner, so the tips hold a knot each.
    tips, held = _tips(guide), np.zeros(count)
    tips = tips[(tips > expected[0]) & (tips < expected[-1])]
    knots = np.searchsorted((expected[1:] + expected[:-1]) / 2, tips)
    near[knots], direction[knots] = guide.at(tips)
    held[knots], way = TIP_METRES**-2, 1j * direction
    system.add(count, [(0, way.imag), (1, way.real)], ((near - place) / direction).imag, held, 3)
    return system.solve().reshape(count, 3)


def _tips(guide: Guide) -> Floats:
    """Metres along the guide where it turns most sharply."""
    bends = np.abs(np.gradient(np.unwrap(np.angle(guide.directions)))) / guide.spacing
    sharp = signals.runs(bends > 1 / TIP_RADIUS)
    return np.array([start + bends[start:stop].argmax() for start, stop in sharp]) * guide.spacing
