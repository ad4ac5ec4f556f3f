import sys

import numpy as np
import pytest
from scipy.io import wavfile

from motiondb import MotiondbError
from motiondb.formats.sound import MIX_RATE, Sound, mixed, read_sound, write_wav


def tone(seconds=0.5, rate=8000, size=0.5):
    return Sound(size * np.sin(2 * np.pi * 400 * np.arange(round(seconds * rate)) / rate), rate)


def test_a_wav_reads_back_as_it_was_written(tmp_path):
    write_wav(tone(size=1), tmp_path / "a.wav")
    back = read_sound(tmp_path / "a.wav")
    assert back.rate == 8000
    assert back.samples == pytest.approx(tone(size=1).samples, abs=4e-5)


@pytest.mark.parametrize(
    ("kind", "scale", "zero"), [("u1", 2**7, 128), ("i2", 2**15, 0), ("i4", 2**31, 0), ("f4", 1, 0)]
)
def test_any_depth_of_stereo_is_averaged(tmp_path, kind, scale, zero):
    both = np.c_[tone().samples, np.zeros(4000)] * scale + zero
    wavfile.write(tmp_path / "a.wav", 8000, both.astype(kind))
    assert read_sound(tmp_path / "a.wav").samples == pytest.approx(tone().samples / 2, abs=0.01)


def test_flac_is_read_by_pyav_alone(av, tmp_path, monkeypatch):
    with av.open(tmp_path / "a.flac", "w") as file:
        stream = file.add_stream("flac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone().samples[None], "flt", "mono")
        frame.sample_rate = 8000
        file.mux([*stream.encode(frame), *stream.encode(None)])
    assert read_sound(tmp_path / "a.flac").samples == pytest.approx(tone().samples, abs=1e-4)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MotiondbError, match="without PyAV"):
        read_sound(tmp_path / "a.flac")


@pytest.mark.parametrize("data", [b"", b"RIFF\x10\0\0\0WAVEfmt ", b"start,stop,phoneme\n"])
def test_what_is_no_sound_is_refused(tmp_path, data):
    (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(MotiondbError, match=r"a\.wav"):
        read_sound(tmp_path / "a.wav")


def test_a_mix_puts_each_sound_at_its_time_and_pitch():
    mix = mixed([(0.25, tone()), (-0.4, tone(rate=22050)), (5, tone())], 1)
    assert mix.seconds == 1
    expected = tone(rate=MIX_RATE).samples
    assert mix.samples[13000:35000] == pytest.approx(expected[1000:23000], abs=2e-3)
    assert mix.samples[:4000] == pytest.approx(expected[19200:23200], abs=2e-3)
    assert not mix.samples[4900:12000].any()
    assert not mix.samples[36000:].any()


def test_a_mix_that_would_clip_is_turned_down_whole():
    mix = mixed([(0, tone(rate=MIX_RATE))] * 4, 0.5)
    assert mix.samples == pytest.approx(tone(rate=MIX_RATE, size=1).samples, abs=1e-5)


def test_a_cut_fades_out():
    cut = Sound(np.ones(8000), 8000).cut(0.5)
    assert (cut.seconds, cut.samples[3800], cut.samples[-1]) == (0.5, 1, 0)
    assert np.abs(np.diff(cut.samples)).max() < 0.011
