"""What keys, the mouse and a gamepad ask for."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.render.live.window import Input

WALK, RUN = 1.3, 3.2  # m/s for an adult
DEAD_ZONE = 0.18  # of a stick's travel, in which a worn one rests
TURN_RATE, DRAG_RADIANS, ZOOM_STEP = 2.0, 3.0, 0.9  # a second; a window's height; a notch

_WAYS = {("w", "up"): 1, ("s", "down"): -1, ("a", "left"): 1j, ("d", "right"): -1j}
_ACTIONS = {str(n + 1): n for n in range(9)} | {f"pad {b}": n for n, b in enumerate("abxy")}
HELP = (
    "W A S D or arrows: go    Shift: run    Space: keep facing ahead",
    "Q E or drag: camera    O: overlay    R: record    H: help    Esc: close",
)


@dataclass(frozen=True)
class Command:
    """`velocity` is for an adult, as the camera sees it: real ahead, and imaginary to the left.

    A `strafing` character faces the way that the camera does. `actions` are numbered from 0.
    """

    velocity: complex
    strafing: bool
    turn: float
    zoom: float
    actions: tuple[int, ...]
    record: bool
    overlay: bool
    help: bool
    close: bool


def command_of(given: Input, dt: float) -> Command:
    held, pressed, axes = {*given.held, *given.pressed}, set(given.pressed), given.axes
    keys = complex(sum(way for names, way in _WAYS.items() if not held.isdisjoint(names)))
    push = keys / abs(keys) if keys else _alive(complex(-axes[1], -axes[0]))
    hurry = 1.0 if held & {"left_shift", "right_shift"} else (axes[5] + 1) / 2
    looking = _alive(complex(-axes[3], -axes[2]))
    turning = ("q" in held) - ("e" in held) + looking.imag
    return Command(
        velocity=push * (WALK + hurry * (RUN - WALK)),
        strafing="space" in held or axes[4] > 0,
        turn=TURN_RATE * turning * dt - DRAG_RADIANS * given.drag,
        zoom=ZOOM_STEP ** (given.scroll + 8 * looking.real * dt),
        actions=tuple(_ACTIONS[name] for name in given.pressed if name in _ACTIONS),
        record=bool(pressed & {"r", "pad start"}),
        overlay=bool(pressed & {"o", "pad back"}),
        help="h" in pressed,
        close="escape" in pressed,
    )


def _alive(stick: complex) -> complex:
    """From 0 at the edge of the dead zone, to 1 at the rim."""
    length = abs(stick)
    return (
        stick / length * min((length - DEAD_ZONE) / (1 - DEAD_ZONE), 1)
        if length > DEAD_ZONE
        else 0j
    )
