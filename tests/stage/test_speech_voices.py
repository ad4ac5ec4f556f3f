import socket
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from motiondb import MotiondbError
from motiondb.errors import MotiondbWarning, held_warnings
from motiondb.stage.speech import espeak, piper, piper_models
from motiondb.stage.speech.lips import Lips
from motiondb.stage.speech.phonetics import is_vowel
from motiondb.stage.speech.voices import open_voice

LINES = ("A happy baby saw a puppy.", "My mother may obey a robber.", "Stop, Bob! Keep a map.")


@pytest.fixture
def has_espeak(needs):
    needs(espeak.find_library(), "espeak-ng is not installed")


@pytest.fixture
def has_piper(needs):
    needs(find_spec("piper"), "piper-tts is not installed. Run: pip install '.[speech]'")


@pytest.fixture
def published(has_piper, needs):
    try:
        return piper_models.fetched(piper_models.NAME.fullmatch(piper.USUAL_VOICE))
    except MotiondbError as lack:
        return needs(False, str(lack))


@pytest.fixture(params=["piper", "espeak"])
def name(request):
    request.getfixturevalue("published" if request.param == "piper" else "has_espeak")
    return request.param


@pytest.fixture
def no_piper(monkeypatch):
    monkeypatch.setattr(piper_models, "find_spec", lambda _: None)


def quietest(sound, start, stop):
    """When the formants are weakest, as they are behind shut lips."""
    band = sosfiltfilt(butter(4, (600, 4000), "band", fs=sound.rate, output="sos"), sound.samples)
    power = uniform_filter1d(band**2, sound.rate // 50)
    return start + power[int(start * sound.rate) : int(stop * sound.rate)].argmin() / sound.rate


@pytest.mark.parametrize("pitch", [1, 1.3])
def test_lips_are_shut_where_the_sound_has_each_p_b_and_m(name, pitch):
    voice, errors = open_voice(name, pitch=pitch), []
    for said in map(voice.speak, LINES):
        lips, phonemes = Lips(said), said.phonemes
        times = np.arange(-4, 24 * said.seconds + 4) / 24
        closed = times[[lips.at(time)["viseme_PP"] >= 0.85 for time in times]]
        for index, one in enumerate(phonemes):
            if one.symbol not in "pbm":
                continue
            middle = (one.start + one.stop) / 2
            assert np.abs(closed - middle).min() <= 0.04
            beside = phonemes[index - 1 : index + 2 : 2]
            if sum(is_vowel(other.symbol) for other in beside) == 2:
                dip = quietest(said.sound, middle - 0.06, middle + 0.06)
                assert np.abs(closed - dip).min() <= 0.04
                errors += [dip - middle] * (one.symbol != "m")
    assert len(errors) >= 6
    assert abs(np.median(errors)) < 0.02


def test_a_text_sounds_the_same_whatever_was_said_before(name):
    first, _, again = (open_voice(name).speak(text) for text in ("Hello.", "No.", "Hello."))
    assert np.array_equal(first.sound.samples, again.sound.samples)
    assert first.phonemes == again.phonemes
    assert 0.2 < np.abs(first.sound.samples).max() <= 1


def test_each_written_word_is_timed_by_its_own_phonemes(name):
    said = open_voice(name).speak("Dr. Zoë didn't pay 1,200—“maybe” & so… 5%?")
    spoken = {
        word.text: "".join(p.symbol for p in said.phonemes if word.start <= p.start < word.stop)
        for word in said.words
    }
    assert list(spoken) == ["Dr", "Zoë", "didn't", "pay", "1,200", "maybe", "so", "5%"]
    assert [ipa[0] + ipa[-1] for ipa in list(spoken.values())[1:6]] == [
        "zi",
        "dt",
        "p\N{LATIN LETTER SMALL CAPITAL I}",
        "wd",
        "m\N{MODIFIER LETTER TRIANGULAR COLON}",
    ]
    assert said.words[5].start - said.words[4].stop > 0.05


def test_tempo_changes_the_length_and_pitch_does_not(name):
    usual, quick, high = (
        open_voice(name, **how).speak("Good morning to you.").seconds
        for how in ({}, {"tempo": 1.5}, {"pitch": 1.25})
    )
    assert quick / usual == pytest.approx(1 / 1.5, rel=0.2)
    assert high / usual == pytest.approx(1, rel=0.15)


@pytest.mark.parametrize("text", ["", "?!", "\0"])
def test_a_text_with_nothing_to_say_moves_no_lips(name, text):
    said = open_voice(name).speak(text)
    assert (said.words, said.phonemes) == ((), ())
    assert not any(Lips(said).at(0.05).values())


def test_brackets_are_not_taken_for_phonemes(name):
    said = open_voice(name).speak("[[mmm]] two")
    assert any(is_vowel(one.symbol) for one in said.phonemes if one.start < said.words[0].stop)


def test_a_users_own_model_speaks(published):
    own, usual = (open_voice(one).speak("Hi.") for one in (published[0], None))
    assert np.array_equal(own.sound.samples, usual.sound.samples)


def test_a_damaged_model_is_refused(published, tmp_path):
    (tmp_path / "a.onnx").write_bytes(b"not a model")
    with pytest.raises(MotiondbError, match=r"a\.onnx\.json"):
        open_voice(tmp_path / "a.onnx")
    (tmp_path / "a.onnx.json").write_bytes(published[1].read_bytes())
    with pytest.raises(MotiondbError, match="no piper voice"):
        open_voice(tmp_path / "a.onnx")


@pytest.fixture
def no_hub(has_piper, monkeypatch):
    import huggingface_hub

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_: url)
        yield


def test_a_cached_voice_needs_no_network(published, no_hub):
    with held_warnings() as notes:
        assert open_voice().name == piper.USUAL_VOICE
    assert not notes


def test_without_the_network_espeak_speaks(has_espeak, no_hub, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.warns(MotiondbWarning, match="espeak-ng speaks.* cannot be fetched"):
        assert open_voice().name == "espeak:en-us"


def test_without_piper_espeak_speaks_the_voices_language(has_espeak, no_piper):
    with pytest.warns(MotiondbWarning, match=r"espeak-ng speaks.*\[speech\]"):
        assert open_voice("de_DE-thorsten-medium").name == "espeak:de"


def test_with_no_engine_the_error_says_what_to_install(no_piper, monkeypatch):
    monkeypatch.setattr(espeak, "find_library", lambda: None)
    with pytest.raises(MotiondbError, match=r"\[speech\].*apt install espeak-ng.*silent"):
        open_voice()
    said = open_voice("silent").speak("Bob, 2 maps")
    assert [word.text for word in said.words] == ["Bob", "2", "maps"]
    assert Lips(said).at(said.words[2].start)["viseme_PP"] > 0.85
    assert not said.sound.samples.any()


def test_a_voice_that_espeak_lacks_is_refused(has_espeak):
    with pytest.raises(MotiondbError, match="no voice 'qqq'"):
        open_voice("espeak:qqq")


def test_a_bad_voice_or_text_is_refused():
    with pytest.raises(MotiondbError, match="no voice 'bob'"):
        open_voice("bob")
    with pytest.raises(MotiondbError, match="tempo"):
        open_voice("silent", tempo=9)
    with pytest.raises(MotiondbError, match="several parts"):
        open_voice("silent").speak("a" * 1001)
