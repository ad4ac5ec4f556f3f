"""The built-in head, as it is seen from ahead."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from motiondb.errors import MotiondbError
from motiondb.stage.face import landmarks
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.face.mixing import mixed
from motiondb.stage.face.names import EXPRESSIONS, MORPHS, VISEME_MORPHS
from motiondb.stage.person.looks import Looks

SKIN, EYEBALLS, TEETH = 0, 1, 4
MOODS = [{}, *({name: 1.0} for name in EXPRESSIONS)]


@pytest.fixture(params=[0.0, 1.0], ids=["slight", "broad"])
def head(request):
    return head_surfaces(Looks(build=request.param), 0)


def posed(surface, weights):
    """In millimetres."""
    moves = [weights[name] * own[:, :3] for name, own in surface.morphs.items() if name in weights]
    return 1000 * (surface.places + sum(moves))


def front(surface, weights, points):
    """The z of the face's side of `surface` at each x and y, or minus infinity at an opening."""
    corners = posed(surface, weights)[surface.triangles]
    low, high = corners.min(axis=1), corners.max(axis=1)
    near = (high[:, :2] > points.min(axis=0)) & (low[:, :2] < points.max(axis=0))
    corners, low, high = (
        own[near.all(axis=1) & (high[:, 2] > -15)] for own in (corners, low, high)
    )
    x, y = points.T[..., None]
    at, of = np.nonzero((x >= low[:, 0]) & (x <= high[:, 0]) & (y >= low[:, 1]) & (y <= high[:, 1]))
    spokes = corners[of, :, :2] - points[at, None]
    a, b = np.roll(spokes, -1, axis=1), np.roll(spokes, -2, axis=1)
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    hit = (areas >= 0).all(axis=1) & (areas.sum(axis=1) > 0)
    depths = np.full(len(points), -np.inf)
    np.maximum.at(depths, at[hit], np.average(corners[of[hit], :, 2], 1, areas[hit]))
    return depths


def gap(head, weights, x):
    """Millimetres between the lips."""
    points = np.array([(x, y) for y in np.arange(-92, -54, 0.1)])
    return 0.1 * np.isinf(front(head[SKIN], weights, points)).sum()


def eye_shown(head, weights, side):
    """Square millimetres."""
    points = np.array(list(product(side * np.arange(19.0, 47, 2), np.arange(-9, 10, 0.25))))
    return 0.5 * (front(head[EYEBALLS], weights, points) > front(head[SKIN], weights, points)).sum()


@pytest.mark.parametrize(("level", "most"), [(0, 14_000), (1, 4000), (2, 1700)])
def test_each_level_has_every_morph_within_its_triangles(level, most):
    surfaces = head_surfaces(Looks(build=0.0), level)
    assert surfaces[SKIN].material.skin
    assert sum(len(own.triangles) for own in surfaces) <= most
    assert {name for own in surfaces for name in own.morphs} == set(MORPHS)
    for own in surfaces:
        arrays = own.places, own.normals, own.colours, *own.morphs.values()
        assert all(np.isfinite(array).all() for array in arrays)


def test_an_unknown_level_is_refused():
    with pytest.raises(MotiondbError, match="Give 0, 1 or 2"):
        head_surfaces(Looks(), 3)


def test_the_skin_is_open_only_at_the_eyes_the_mouth_the_ears_and_the_neck(head):
    triangles = head[SKIN].triangles.tolist()
    edges = Counter(edge for a, b, c in triangles for edge in ((a, b), (b, c), (c, a)))
    assert max(edges.values()) == 1
    ends = head[SKIN].places[[a for a, b in edges if (b, a) not in edges]]
    ends[:, 0] = np.abs(ends[:, 0])
    openings = np.array([landmarks.EYE, landmarks.MOUTH, landmarks.EAR, landmarks.NECK_BASE])
    within = np.linalg.norm(ends[:, None] - openings, axis=-1) < (0.018, 0.03, 0.035, 0.06)
    assert within.any(axis=1).all()


def test_the_nose_reaches_its_landmark(head):
    tip = 1000 * landmarks.NOSE_TIP
    assert front(head[SKIN], {}, tip[None, :2] + 0.1) == pytest.approx(tip[2], abs=5)


def test_the_lips_meet_for_a_p_in_any_mood_and_next_to_a_vowel(head):
    for mood in MOODS:
        weights = mixed(mood, {"viseme_PP": 0.9, "viseme_aa": 0.3}, {})
        assert [gap(head, weights, x) for x in (0.1, 8, -15)] == [0, 0, 0], mood


def test_vowels_open_the_lips_in_their_order_and_round_ones_are_narrow(head):
    aa, e, i = (gap(head, {f"viseme_{name}": 1}, 0.1) for name in ("aa", "E", "I"))
    assert aa > e + 3 > i + 6 > 11
    assert gap(head, {"viseme_U": 1}, 0.1) > 3
    assert gap(head, {"viseme_U": 1}, 14) == 0 < gap(head, {"viseme_I": 1}, 22)


def test_no_tooth_comes_through_the_skin(head):
    enamel = head[TEETH].colours[:, 1] > 0.5 * head[TEETH].colours[:, 0]
    for mood, viseme in product(MOODS, VISEME_MORPHS):
        weights = mixed(mood, {viseme: 1.0}, {})
        teeth = posed(head[TEETH], weights)[enamel & (head[TEETH].places[:, 0] > 0)]
        skin = front(head[SKIN], weights, teeth[:, :2])
        bite = 1.0 if viseme == "viseme_FF" else 0.0  # the upper teeth press on the lower lip
        assert (teeth[:, 2] < skin + bite)[np.isfinite(skin)].all(), (mood, viseme)


def test_a_blink_hides_the_eye_in_any_mood_and_wherever_it_looks(head):
    for mood, look in product(MOODS, ("eyeLookUpLeft", "eyeLookDownLeft")):
        assert eye_shown(head, mixed(mood, {}, {"eyeBlinkLeft": 1, look: 1}), 1) == 0, (mood, look)


def test_a_wink_leaves_the_other_eye_open(head):
    assert eye_shown(head, {"eyeBlinkRight": 1}, -1) == 0
    assert eye_shown(head, {"eyeBlinkRight": 1}, 1) == eye_shown(head, {}, 1) > 150


def test_surprise_widens_the_eyes_and_disgust_narrows_them(head):
    wide, usual, narrow = (eye_shown(head, {n: 1}, 1) for n in ("surprised", "none", "disgusted"))
    assert wide > 1.15 * usual > 1.5 * narrow


def test_expressions_share_the_face_and_open_the_mouth_only_in_silence():
    assert mixed({"sad": 1, "shy": 1}, {}, {}) == {"sad": 0.5, "shy": 0.5}
    assert mixed({"surprised": 1}, {}, {})["jawOpen"] > 0.2
    assert mixed({"surprised": 1}, {"viseme_SS": 1}, {})["jawOpen"] == 0
