"""Emotions, with their onsets and fadings."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from motiondb.errors import MotiondbError
from motiondb.stage.face.landmarks import CHEEK, CHIN, EAR, NOSE_TIP
from motiondb.stage.skin.emotions import CALM, EMOTIONS, MOST_EXPRESSION, Mood
from motiondb.stage.skin.regions import REGIONS, region_weights
from motiondb.stage.skin.responses import RESPONSES

CHEEKS = REGIONS.index("cheeks")


def feeling(*emotions, strength=1.0):
    mood = Mood()
    for emotion in emotions:
        mood.feel(emotion, strength, key=emotion)
    return mood


def levels(own):
    return np.hstack([list(own.expressions.values()), *astuple(own)[1:]])


def test_a_blush_goes_nine_tenths_of_its_way_in_its_onset_and_in_its_fading():
    mood = feeling("embarrassed")
    assert mood.step(2).blush[CHEEKS] == pytest.approx(0.9, abs=0.001)
    mood.step(60)
    mood.release("embarrassed")
    assert mood.step(12).blush[CHEEKS] == pytest.approx(0.1, abs=0.001)


def test_the_expression_comes_before_the_blush_and_leaves_before_it():
    mood = feeling("embarrassed")
    early = mood.step(0.6)
    mood.step(5)
    mood.release("embarrassed")
    late = mood.step(3)
    assert early.expressions["shy"] > 0.85 > 0.4 > early.blush[CHEEKS]
    assert late.blush[CHEEKS] > 0.7 > 0.01 > late.expressions["shy"]


def test_mild_sadness_shows_but_brings_no_tears():
    mild = feeling("sad", strength=0.4).step(30)
    assert (mild.expressions["sad"], mild.tears) == (pytest.approx(0.4), 0)


def test_fear_pales_and_does_not_blush():
    afraid = feeling("afraid").step(5)
    assert afraid.pallor[CHEEKS] > 0.95
    assert not any(afraid.blush)


@pytest.mark.parametrize("emotion", EMOTIONS[1:])
def test_an_emotion_is_the_same_at_any_rate_and_ends_in_calm(emotion):
    slow, fast = feeling(emotion), feeling(emotion)
    ends = [[mood.step(1 / n) for _ in range(n)][-1] for mood, n in ((slow, 24), (fast, 120))]
    assert levels(ends[0]).max() > 0.4
    assert levels(ends[0]) == pytest.approx(levels(ends[1]))
    slow.release(emotion)
    slow.step(200)
    assert slow.step(0) is CALM


def test_neutral_damps_what_came_before_it_and_not_what_comes_after():
    late = feeling("angry", "neutral", "happy").step(30).expressions
    assert (late["angry"], late["happy"]) == (0, pytest.approx(1))


def test_any_run_of_emotions_stays_in_range_and_never_jumps():
    random, mood, seen = np.random.default_rng(0), Mood(), [levels(CALM)]
    for _ in range(60):
        mood.feel(str(random.choice(EMOTIONS)), random.random(), key=random.integers(4))
        for _ in range(random.integers(1, 40)):
            own = mood.step(1 / 120)
            assert sum(own.expressions.values()) <= MOST_EXPRESSION + 1e-9
            seen.append(levels(own))
    assert 0 <= np.min(seen) < np.max(seen) <= 1
    assert abs(np.diff(seen, axis=0)).max() < 0.08


def test_an_unknown_emotion_or_strength_is_refused():
    with pytest.raises(MotiondbError, match="'embarrassed'"):
        Mood().feel("embarased")
    with pytest.raises(MotiondbError, match="strength"):
        Mood().feel("sad", 2)


def test_each_landmark_is_in_its_region_on_both_sides():
    for side in (1, -1):
        *named, chin = region_weights(np.array([CHEEK, EAR, NOSE_TIP, CHIN]) * [side, 1, 1])
        assert [REGIONS[own.argmax()] for own in named] == ["cheeks", "ears", "nose"]
        assert chin[CHEEKS] < 0.01


def test_the_manual_has_every_emotion_with_its_onsets_and_fadings():
    page = (Path(__file__).parents[2] / "docs/skin.md").read_text(encoding="utf-8")
    for emotion in EMOTIONS[1:]:
        rows = page.split(f"| `{emotion}` |")[1].split("| `")[0]
        for own in RESPONSES[emotion]:
            assert f"{own.threshold:g} | {own.onset:g} | {own.fading:g} |" in rows
