"""What each emotion does to a face, and how soon."""

from __future__ import annotations

from typing import NamedTuple


class Response(NamedTuple):
    """A change, which is nothing up to a strength of `threshold` and is `amount` at 1.

    It goes nine tenths of its way up in `onset` seconds, and of its way down in `fading`.
    """

    channel: str
    amount: float
    threshold: float
    onset: float
    fading: float


def _shows(onset: float, fading: float, **expressions: float) -> list[Response]:
    return [Response(name, amount, 0.0, onset, fading) for name, amount in expressions.items()]


def _blush(threshold: float, onset: float, fading: float, **regions: float) -> list[Response]:
    return [Response(f"blush {at}", own, threshold, onset, fading) for at, own in regions.items()]


def _pallor(threshold: float, onset: float, fading: float, **regions: float) -> list[Response]:
    return [Response(f"pallor {at}", own, threshold, onset, fading) for at, own in regions.items()]


def _tears(amount: float, threshold: float, onset: float) -> Response:
    return Response("tears", amount, threshold, onset, fading=2.0)


def _sweat(amount: float, threshold: float, onset: float) -> Response:
    return Response("sweat", amount, threshold, onset, fading=10.0)


RESPONSES: dict[str, list[Response]] = {
    "neutral": [],
    "happy": [*_shows(0.45, 1.0, happy=1), *_blush(0.4, 3, 8, cheeks=0.3)],
    "sad": [
        *_shows(0.9, 1.8, sad=1),
        *_blush(0.4, 3.5, 15, eyes=0.7, nose=0.55, cheeks=0.2),
        _tears(1, 0.45, 1.0),
    ],
    "angry": [
        *_shows(0.4, 1.4, angry=1),
        *_blush(0.3, 3, 12, cheeks=0.55, forehead=0.6, neck=0.65, ears=0.8, nose=0.4, eyes=0.2),
        _sweat(0.25, 0.8, 6),
    ],
    "afraid": [
        *_shows(0.25, 1.2, afraid=1),
        *_pallor(0.2, 1.5, 10, cheeks=1, nose=0.8, forehead=0.9, ears=0.8, neck=0.7, eyes=0.4),
        _sweat(0.65, 0.5, 3),
    ],
    "surprised": [
        *_shows(0.18, 0.8, surprised=1),
        *_pallor(0.7, 1, 4, cheeks=0.35, forehead=0.25),
    ],
    "disgusted": [
        *_shows(0.4, 1.0, disgusted=1),
        *_pallor(0.5, 3, 8, cheeks=0.55, forehead=0.4, neck=0.3),
    ],
    "embarrassed": [
        *_shows(0.6, 1.4, shy=1),
        *_blush(0.1, 2, 12, cheeks=1, nose=0.4),
        *_blush(0.35, 3, 15, ears=1, neck=0.45, forehead=0.2),
        _sweat(0.2, 0.85, 6),
    ],
    "exerted": [
        *_shows(1.0, 2.5, afraid=0.55, angry=0.3, sad=0.15),
        *_blush(0.15, 5, 25, cheeks=0.7, forehead=0.4, neck=0.45, ears=0.55, nose=0.35),
        _sweat(1, 0.25, 3),
    ],
    "overjoyed": [
        *_shows(0.5, 1.4, happy=0.9, sad=0.25),
        *_blush(0.25, 3, 12, cheeks=0.45, eyes=0.4, nose=0.3),
        _tears(0.7, 0.45, 1.5),
    ],
    "hurt": [
        *_shows(0.2, 1.4, disgusted=0.6, sad=0.4, afraid=0.2),
        *_pallor(0.4, 2, 10, cheeks=0.6, forehead=0.6),
        _tears(0.5, 0.7, 1.5),
        _sweat(0.5, 0.5, 4),
    ],
}
