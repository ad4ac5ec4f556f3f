import numpy as np
import pytest

from motiondb import MotiondbError
from motiondb.formats.sound import Sound
from motiondb.stage.speech.lips import Lips
from motiondb.stage.speech.phonetics import ARPABET
from motiondb.stage.speech.utterances import Phoneme, Utterance


def said(symbols, seconds=0.1, text=""):
    edges = np.r_[0, np.cumsum(np.broadcast_to(seconds, len(symbols)))].tolist()
    timed = (Phoneme(*one) for one in zip(symbols, edges, edges[1:], strict=False) if one[0] != " ")
    return Utterance(text, Sound(np.zeros(int(8000 * edges[-1])), 8000), tuple(timed), ())


@pytest.mark.parametrize("seed", range(4))
def test_in_any_babble_a_frame_shows_each_closure_and_weights_stay_in_bounds(seed):
    rng = np.random.default_rng(seed)
    symbols = ["p", *rng.choice([*ARPABET.values(), *"pbmf " * 4], 80).tolist(), "m"]
    babble = said(symbols, rng.uniform(0.01, 0.15, len(symbols)))
    lips = Lips(babble)
    for fps in (24, 30, 60):
        times = (np.arange(-10, (babble.seconds + 1) * fps) + rng.random()) / fps
        frames = [lips.at(time) for time in times]
        closed = times[[frame["viseme_PP"] >= 0.85 for frame in frames]]
        for one in babble.phonemes:
            if one.symbol in "pbm":
                assert np.abs(closed - (one.start + one.stop) / 2).min() <= 0.04
        weights = np.array([[v for k, v in frame.items() if "viseme" in k] for frame in frames])
        assert weights.min() >= 0
        assert weights.sum(1).max() <= 1 + 1e-6
        assert not weights[[0, -1]].any()


def test_lips_part_between_two_closures():
    assert Lips(said("mama")).at(0.13)["viseme_aa"] > 0.7


def test_lips_stay_shut_through_a_short_gap_between_two_closures():
    lips = Lips(said("ap ba"))
    assert min(lips.at(time)["viseme_PP"] for time in np.arange(0.1, 0.36, 0.01)) > 0.99


def test_a_consonant_takes_the_rounding_of_the_vowel_to_come():
    assert Lips(said("atu", 0.08)).at(0.1)["viseme_U"] > 0.4
    assert Lips(said("ati", 0.08)).at(0.1)["viseme_I"] < 0.4


def test_the_mouth_rests_in_a_pause():
    weights = Lips(said("a a", 0.5)).at(0.75)
    assert max(weight for name, weight in weights.items() if "viseme" in name) < 0.01


def test_a_question_lifts_the_brows_at_its_end():
    asked, told = (Lips(said("ta" * 9, text=text)).at(1.65)["browsUp"] for text in "?.")
    assert asked > told + 0.1


def test_a_table_overrides_the_usual_visemes():
    lips = Lips(said("ai", 0.4), {"a": "viseme_O", "IY": "sil"})
    assert lips.at(0.2)["viseme_O"] > 0.8
    assert lips.at(0.6)["viseme_I"] == 0


@pytest.mark.parametrize(
    ("table", "message"), [({"a": "PPP"}, "Did you mean 'PP'"), ({"QQ": "PP"}, "no phoneme")]
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(MotiondbError, match=message):
        Lips(said("a"), table)
