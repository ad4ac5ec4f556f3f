"""The path and the marks as things on the floor, which can be clicked and dragged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import viser
from numpy.typing import NDArray

from motiondb_cli.studio import shapes
from motiondb_cli.studio.desk import Desk
from motiondb_cli.studio.request import Request, Table

Floats = NDArray[np.float64]
Place = tuple[float, float]
Handle = tuple[Literal["point", "mark"], int]  # into the request's path, or its keys

COLOURS = {"start": (40, 160, 80), "point": (28, 111, 209), "mark": (190, 60, 190)}
CHOSEN = (255, 200, 0)
RADIUS, LINE_RADIUS = 0.14, 0.02  # metres
POINTER_METRES = 0.5  # from a mark, the way that it faces
MOST_HANDLES = 100  # a denser path has one for every few points
FARTHEST = 200.0  # metres from the camera: near the horizon, a pixel is a long way


class Floor:
    def __init__(self, desk: Desk, dropped: Callable[[Handle, Request], None]) -> None:
        self._desk, self._dropped, self._scene = desk, dropped, desk.server.scene
        self._matrix = desk.db.skeleton.space.ground_matrix
        self.root = self._scene.add_frame("/request", show_axes=False)
        self._balls: dict[Handle, viser.IcosphereHandle] = {}
        self._request = Request()

    def in_view(self, places: Sequence[Sequence[float]]) -> Floats:
        """(count, 3), from metres on the source's ground axes."""
        return np.insert(np.reshape(places, (-1, 2)) @ self._matrix, 1, 0.0, axis=1)

    def under(
        self, eye: Sequence[float] | Floats, direction: Sequence[float] | Floats
    ) -> Place | None:
        """Where a ray meets the floor, to the centimetre."""
        along = np.divide(direction, np.linalg.norm(direction))
        if along[1] == 0 or not 0 < (reach := -eye[1] / along[1]) < FARTHEST:
            return None
        a, b = (self._matrix @ (eye + reach * along)[::2]).round(2).tolist()
        return a, b

    def handle_at(self, eye: Sequence[float], direction: Sequence[float]) -> Handle | None:
        along = np.divide(direction, np.linalg.norm(direction))
        for handle, ball in self._balls.items():
            if np.linalg.norm(np.cross(ball.position - eye, along)) < 1.3 * RADIUS:
                return handle
        return None

    def show(self, request: Request, chosen: Handle | None) -> None:
        self._request, places = request, places_of(request)
        self._draw_line(request)
        for handle in self._balls.keys() - places.keys():
            self._balls.pop(handle).remove()
        for handle, place in places.items():
            ball = self._balls[handle] = self._balls.get(handle) or self._ball(handle)
            own = COLOURS["start" if handle == ("point", 0) else handle[0]]
            ball.position, ball.color = (
                self.in_view([place])[0],
                CHOSEN if handle == chosen else own,
            )

    def _draw_line(self, request: Request) -> None:
        points = self.in_view([point.place for point in request.path])
        line = shapes.rods(np.stack([points[:-1], points[1:]], axis=1), LINE_RADIUS)
        self._desk.scene.add("/request/line", line, COLOURS["point"])
        faced = [key for key in request.keys if _is_placed(key) and "facing" in key]
        starts = self.in_view([key["place"] for key in faced])
        turns = np.radians([key["facing"] for key in faced])
        stops = starts + POINTER_METRES * np.c_[np.sin(turns), 0 * turns, np.cos(turns)]
        pointers = shapes.rods(np.stack([starts, stops], axis=1), 2 * LINE_RADIUS)
        self._desk.scene.add("/request/facings", pointers, COLOURS["mark"])

    def _ball(self, handle: Handle) -> viser.IcosphereHandle:
        ball = self._scene.add_icosphere(
            "/request/{}{}".format(*handle),
            RADIUS,
            subdivisions=2,
            cast_shadow=False,
            receive_shadow=False,
        )
        ball.on_drag(self._desk.queued(partial(self._dragged, handle)))
        return ball

    def _dragged(self, handle: Handle, event: Any) -> None:
        if handle not in self._balls:
            return
        eye = event.client.camera.position
        place = self.under(eye, np.subtract(event.end_position, eye))
        request = self._request if place is None else moved(self._request, handle, place)
        if event.phase == "end":
            self._dropped(handle, request)
        elif place is not None:
            self._balls[handle].position = self.in_view([place])[0]
            self._draw_line(request)


def _is_placed(key: Table) -> bool:
    return isinstance(key.get("place"), list)


def places_of(request: Request) -> dict[Handle, Sequence[float]]:
    count = len(request.path)
    shown = sorted({*range(0, count, count // MOST_HANDLES + 1), count - 1} - {-1})
    places: dict[Handle, Sequence[float]] = {("point", at): request.path[at].place for at in shown}
    for at, key in enumerate(request.keys):
        if _is_placed(key):
            places["mark", at] = key["place"]
    return places


def moved(request: Request, handle: Handle, place: Place) -> Request:
    kind, at = handle
    path, keys = list(request.path), list(request.keys)
    if kind == "point":
        path[at] = replace(path[at], place=place)
    else:
        keys[at] = keys[at] | {"place": list(place)}
    return replace(request, path=tuple(path), keys=tuple(keys))


def slot_for(request: Request, place: Place) -> int:
    """Where in the path a new point goes: into a stretch that it is on, or else at the end."""
    if request.walks:
        points = np.array([complex(*point.place) for point in request.path])
        steps, offsets = np.diff(points), complex(*place) - points[:-1]
        shares = (offsets * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-12)
        gaps = np.where((shares > 0) & (shares < 1), np.abs(offsets - shares * steps), np.inf)
        if gaps.min() < RADIUS:
            return int(gaps.argmin()) + 1
    return len(request.path)
