import sys
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy.signal import correlate

from motiondb import MotiondbError
from motiondb.formats.sound import MIX_RATE, Sound
from motiondb.render.footage import Footage
from motiondb.render.movies import write_movie


def flat(colour, size=(32, 16)):
    return np.full((size[1], size[0], 4), (*colour, 7), np.uint8)


def counting(count, size=(32, 16)):
    """Frames of rising grey, all in one array."""
    frame = flat((0, 0, 0), size)
    for index in range(count):
        frame[..., :3] = 4 * index
        yield frame


def floor(shadow_at):
    """A pale gradient with a soft shadow, and a block of a thousand other colours."""
    y, x = np.mgrid[:96, :160]
    shade = 1 - 0.4 * np.exp(-(((x - shadow_at) / 20) ** 2) - ((y - 70) / 8) ** 2)
    pale = np.stack([225 - y / 4, 228 - y / 4, 235 - y / 3, y], axis=-1) * shade[..., None]
    pale[:32, :32, :3] = np.stack([150 + 3 * x, 40 + 3 * y, 0 * x + 30], axis=-1)[:32, :32]
    return pale.round().astype(np.uint8)


def played(path):
    """A GIF's frames and their milliseconds."""
    with Image.open(path) as image:
        assert image.info["loop"] == 0
        each = ImageSequence.all_frames(image, lambda frame: frame.convert("RGB"))
    return np.array(each, int), [frame.info["duration"] for frame in each]


@pytest.mark.parametrize(
    ("fps", "rate"), [(29.97, Fraction(30000, 1001)), (12.5, Fraction(25, 2)), (120, 120)]
)
@pytest.mark.parametrize("count", [1, 31])
def test_an_mp4_has_every_frame_and_the_exact_length(av, tmp_path, fps, rate, count):
    write_movie(counting(count), tmp_path / "a.mp4", fps, (32, 16))
    with av.open(tmp_path / "a.mp4") as movie:
        video = movie.streams.video[0]
        assert (video.average_rate, video.start_time) == (rate, 0)
        assert video.duration * video.time_base == Fraction(count) / rate
        greys = [frame.to_ndarray(format="rgb24").mean() for frame in movie.decode(video)]
    assert greys == pytest.approx(4 * np.arange(count), abs=2.5)


@pytest.mark.parametrize(("fps", "seconds"), [(24, 1.0), (29.97, 5.0), (60, 0.8)])
def test_an_mp4s_sound_is_in_step_and_as_long_as_its_frames(av, tmp_path, fps, seconds):
    def chirp(rate):
        times = np.arange(round(0.1 * rate)) / rate
        return 0.5 * np.hanning(len(times)) * np.sin(2 * np.pi * times * (300 + 15000 * times))

    samples = np.zeros(round(seconds * 22050))
    samples[:2205] = samples[11025:13230] = chirp(22050)
    write_movie(counting(50), tmp_path / "a.mp4", fps, (32, 16), Sound(samples, 22050))
    with av.open(tmp_path / "a.mp4") as movie:
        audio = movie.streams.audio[0]
        assert (audio.start_time, movie.streams.video[0].start_time) == (0, 0)
        assert float(audio.duration * audio.time_base) == pytest.approx(50 / fps, abs=1e-3)
        frames = list(movie.decode(audio))
    assert frames[0].time == 0
    heard = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    expected = np.zeros(len(heard))
    expected[:4800] = expected[24000:28800] = chirp(MIX_RATE)
    assert correlate(heard, expected).argmax() == len(heard) - 1
    assert np.abs(heard - expected).max() < 0.1


def test_an_mp4_is_bt709_with_its_index_first(av, tmp_path):
    write_movie([flat((255, 0, 0))], tmp_path / "a.mp4", 30, (32, 16))
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(tmp_path / "a.mp4") as movie:
        frame = next(movie.decode(video=0))
        assert (frame.format.name, frame.color_range) == ("yuv420p", 1)
        assert frame.colorspace == frame.color_primaries == frame.color_trc == 1
        assert frame.to_ndarray()[[0, 16, 20], 0] == pytest.approx([63, 102, 240], abs=1)


def test_an_odd_mp4_repeats_its_edge_and_keeps_its_colour(av, tmp_path):
    write_movie([flat((40, 180, 220), (33, 17))], tmp_path / "a.mp4", 30, (33, 17))
    with Footage(tmp_path / "a.mp4") as footage:
        assert footage.size == (34, 18)
        assert np.abs(footage.at(0, footage.size) - np.array([40, 180, 220, 255])).max() <= 2


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
def test_a_producer_that_fails_leaves_no_file(av, tmp_path, name, failure):
    def frames():
        yield from counting(60)
        raise failure

    with pytest.raises(failure):
        write_movie(frames(), tmp_path / name, 30, (32, 16))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("frames", "name", "fps", "message"),
    [
        ([], "a.gif", 30, "no frames"),
        ([flat((0, 0, 0), (8, 8))], "a.gif", 30, "shape"),
        ([], "a.avi", 30, "Use .mp4 or .gif"),
        ([], "a.gif", 0, "fps is 0"),
    ],
)
def test_a_bad_movie_is_refused(tmp_path, frames, name, fps, message):
    with pytest.raises(MotiondbError, match=message):
        write_movie(frames, tmp_path / name, fps, (32, 16))
    assert not list(tmp_path.iterdir())


def test_only_mp4_needs_pyav(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    write_movie(counting(2), tmp_path / "a.gif", 30, (32, 16))
    with pytest.raises(MotiondbError, match=r"\[render\].*pip install"):
        write_movie(counting(2), tmp_path / "a.mp4", 30, (32, 16))


@pytest.mark.parametrize(("fps", "stride"), [(7, 1), (29.97, 1), (50, 1), (60, 2), (120, 3)])
def test_a_gif_shows_each_frame_at_its_time(tmp_path, fps, stride):
    frames = [flat((0, 0, 0)) for _ in range(24)]
    for index, frame in enumerate(frames):
        frame[:, :index] = frame[0, -1] = 255
    write_movie(frames, tmp_path / "a.gif", fps, (32, 16))
    shown, delays = played(tmp_path / "a.gif")
    assert np.array_equal(shown, np.array(frames)[::stride, ..., :3])
    assert min(delays) >= 20
    assert np.cumsum(delays) == pytest.approx(np.arange(stride, 25, stride) * 1000 / fps, abs=5.01)


def test_a_still_gif_is_one_long_frame(tmp_path):
    write_movie([flat((9, 99, 199))] * 50, tmp_path / "a.gif", 25, (32, 16))
    assert played(tmp_path / "a.gif")[1] == [2000]


def test_a_gif_has_no_bands_and_what_is_still_costs_nothing(tmp_path):
    frames = np.array([floor(at) for at in range(40, 120, 8)])
    write_movie(frames, tmp_path / "all.gif", 25, (160, 96))
    write_movie(frames[:1], tmp_path / "one.gif", 25, (160, 96))
    shown, _ = played(tmp_path / "all.gif")
    errors = np.abs(shown - frames[..., :3])[:, 32:]
    assert errors.mean() < 0.7
    assert np.quantile(errors, 0.99) <= 3
    assert (shown[:, :40] == shown[0, :40]).all()
    assert (tmp_path / "all.gif").stat().st_size < 5 * (tmp_path / "one.gif").stat().st_size


def test_a_gif_takes_in_a_new_colour_and_a_cut(tmp_path):
    visited = floor(80)
    visited[40:46, 100:106] = (0, 200, 90, 0)
    frames = np.array([floor(80), visited, 255 - visited, floor(80)])
    write_movie(frames, tmp_path / "a.gif", 25, (160, 96))
    shown, _ = played(tmp_path / "a.gif")
    assert (shown[1] != shown[0]).any(axis=-1).sum() == 36
    assert np.abs(shown - frames[..., :3]).mean(axis=(1, 2, 3)).max() < 1
    assert list(shown[1, 42, 102]) == [0, 200, 90]


def test_a_gif_follows_a_slight_change_of_tint(tmp_path):
    frames = np.array([floor(80), floor(80) + np.uint8([0, 0, 6, 0])])
    write_movie(frames, tmp_path / "a.gif", 25, (160, 96))
    assert np.abs(played(tmp_path / "a.gif")[0] - frames[..., :3])[1].mean() < 1
