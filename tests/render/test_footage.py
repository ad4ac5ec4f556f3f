import sys
import wave
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from PIL import ExifTags, Image

from motiondb import MotiondbError, MotiondbWarning
from motiondb.errors import held_warnings
from motiondb.render.footage import Footage

NOISE = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)


def film(av, path, pictures, ticks=None, codec="libx264", prepare=None, **colours):
    """At 25 ticks a second, with key frames 8 apart."""
    with av.open(
        path, "w", options={"movflags": "+faststart"} if "mp4" in path.name else {}
    ) as out:
        video = out.add_stream(codec, 25, options={"g": "8", "bf": "2", "sc_threshold": "0"})
        video.height, video.width = pictures[0].shape[:2]
        if prepare:
            prepare(video)
        for picture, tick in zip(pictures, ticks or range(len(pictures)), strict=True):
            frame = av.VideoFrame.from_ndarray(picture).reformat(format="yuv420p", **colours)
            frame.pts, frame.time_base = tick, Fraction(1, 25)
            out.mux(video.encode(frame))
        out.mux(video.encode(None))
    return path


def numbered(count):
    """Each has its number as a row of black and white blocks."""
    bits = (np.arange(count)[:, None] >> np.arange(8) & 1).astype(np.uint8)
    return [np.tile(np.repeat(255 * row, 8)[:, None], (16, 1, 3)) for row in bits]


def number_at(footage, time):
    return int((footage.at(time, (64, 16))[8, 4::8, 0] > 128) @ 2 ** np.arange(8))


def whole(path):
    with Footage(path) as footage:
        return footage.at(0, footage.size)[..., :3].astype(int)


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.webp"])
def test_a_photograph_comes_back_exactly_at_any_time(tmp_path, name, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    Image.fromarray(NOISE).save(tmp_path / name, lossless=True)
    with Footage(tmp_path / name) as photo:
        assert (photo.size, photo.fps, photo.seconds, photo.focal_mm) == ((20, 12), *[None] * 3)
        assert np.array_equal(photo.at(0, (20, 12))[..., :3], NOISE)
        assert photo.at(0, (20, 12)) is photo.at(9, (20, 12))
        assert np.array_equal(photo.at(0, (8, 12))[..., :3], NOISE[:, 6:14])


def test_a_photograph_is_scaled_to_cover_and_cropped_about_its_centre(tmp_path):
    Image.fromarray(np.tile(np.arange(200, dtype=np.uint8), (100, 1))).save(tmp_path / "a.png")
    with Footage(tmp_path / "a.png") as photo:
        assert photo.at(0, (25, 25))[9, :, 0] == pytest.approx(np.arange(51.5, 150, 4), abs=1)


@pytest.mark.parametrize(
    ("mode", "value", "name", "colour"),
    [
        ("L", 90, "a.jpg", (90, 90, 90)),
        ("LA", (90, 0), "a.png", (90, 90, 90)),
        ("P", (10, 90, 200), "a.png", (10, 90, 200)),
        ("I;16", 90 * 257, "a.png", (90, 90, 90)),
        ("I;16B", 90 * 257, "a.tiff", (90, 90, 90)),
        ("CMYK", (255, 55, 0, 0), "a.jpg", (0, 200, 255)),
    ],
)
def test_every_kind_of_pixel_becomes_srgb(tmp_path, mode, value, name, colour):
    Image.new(mode, (8, 8), value).save(tmp_path / name)
    assert np.abs(whole(tmp_path / name) - colour).max() <= 1


@pytest.mark.parametrize("name", ["a.png", "a.tiff"])
def test_a_photograph_is_turned_upright(tmp_path, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(NOISE).save(tmp_path / name, exif=exif)
    assert np.array_equal(whole(tmp_path / name), np.rot90(NOISE, -1))


@pytest.mark.parametrize(
    ("orientation", "tags", "focal"),
    [
        (1, {"FocalLengthIn35mmFilm": 50}, 50),
        (6, {"FocalLengthIn35mmFilm": 54}, 36),
        (1, {"FocalLengthIn35mmFilm": 0, "FocalLength": 20.0}, None),
        (1, {"FocalLength": 20.0, "FocalPlaneXResolution": 2540.0, "ExifImageWidth": 1800}, 40),
    ],
)
def test_the_focal_length_refers_to_the_height(tmp_path, orientation, tags, focal):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    tags = {**tags, "ExifImageHeight": 1200}
    exif[ExifTags.IFD.Exif] = {ExifTags.Base[name]: value for name, value in tags.items()}
    Image.new("RGB", (36, 24)).save(tmp_path / "a.jpg", exif=exif)
    with Footage(tmp_path / "a.jpg") as photo:
        assert photo.focal_mm == pytest.approx(focal)


@pytest.mark.parametrize(
    ("name", "codec", "start"),
    [
        ("a.mp4", "libx264", 0),
        ("a.mp4", "libx264", 50),
        ("a.mkv", "libx264", 50),
        ("a.ts", "libx264", 50),
        ("a.ts", "mpeg2video", 0),
        ("a.avi", "libx264", 0),
        ("a.avi", "mpeg4", 0),
    ],
)
def test_a_video_gives_the_frame_of_each_time_in_any_order(av, tmp_path, name, codec, start):
    with Footage(film(av, tmp_path / name, numbered(70), range(start, start + 70), codec)) as video:
        assert (video.fps, video.seconds) == pytest.approx((25, 2.8))
        order = [*range(70), *np.random.default_rng(0).permutation(70)[:30]]
        assert [number_at(video, index / 25) for index in order] == order
        assert [number_at(video, time) for time in (0.079, 99, -1, 2.8)] == [1, 69, 0, 69]
        assert video.at(0.4, (10, 6)) is video.at(0.43, (10, 6)) is not video.at(0.44, (10, 6))


def test_frames_are_held_where_the_rate_varies(av, tmp_path):
    with Footage(film(av, tmp_path / "a.mkv", numbered(5), [0, 1, 10, 12, 25])) as video:
        assert [number_at(video, time) for time in (0.39, 0.4, 0.99, 1, 0.05)] == [1, 2, 3, 4, 1]
        assert (video.fps, video.seconds) == pytest.approx((4, 1.04))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_video_is_turned_upright(av, tmp_path, degrees):
    picture = np.zeros((16, 32, 3), np.uint8)
    picture[:8, :8] = 255
    film(av, tmp_path / "a.mp4", [picture], prepare=lambda v: v.set_display_rotation(degrees))
    assert np.array_equal(whole(tmp_path / "a.mp4") > 128, np.rot90(picture, degrees // 90) > 128)


def test_wide_pixels_are_made_square(av, tmp_path):
    def widen(video):
        video.codec_context.sample_aspect_ratio = Fraction(3, 2)

    with Footage(film(av, tmp_path / "a.mp4", numbered(2), prepare=widen)) as video:
        assert video.size == (96, 16)
        assert (video.at(1, video.size)[8, :, 0] > 128).sum() == 12


@pytest.mark.parametrize(("matrix", "tag"), [("itu601", 6), ("itu709", 1), ("itu601", 2)])
@pytest.mark.parametrize("levels", [1, 2])
def test_a_video_is_read_by_its_own_matrix_and_range(av, tmp_path, matrix, tag, levels):
    def mark(video):
        video.codec_context.colorspace, video.codec_context.color_range = tag, levels

    picture = np.full((16, 16, 3), (220, 40, 90), np.uint8)
    colours = {"dst_colorspace": matrix, "dst_color_range": levels}
    path = film(av, tmp_path / "a.mp4", [picture], prepare=mark, **colours)
    assert np.abs(whole(path) - picture).max() <= 3


def test_a_video_that_is_cut_short_warns_and_holds_its_last_frame(av, tmp_path):
    path = film(av, tmp_path / "a.mp4", numbered(40))
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.warns(MotiondbWarning, match="damaged"), Footage(path) as video:
        assert 8 < number_at(video, 9) < 39


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
def test_a_damaged_video_gives_a_frame_or_a_plain_error(av, tmp_path, name):
    data, rng = film(av, tmp_path / name, numbered(20)).read_bytes(), np.random.default_rng(0)
    for _ in range(15):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(len(data), size=12)] = rng.integers(256, size=12)
        (tmp_path / name).write_bytes(damaged)
        with suppress(MotiondbError), held_warnings(), Footage(tmp_path / name) as video:
            assert {video.at(time, (8, 6)).shape for time in (9, 0.4, 0)} == {(6, 8, 4)}


def test_files_with_no_usable_picture_are_refused(av, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("no video " * 99)
    Image.new("1", (8193, 1)).save(tmp_path / "wide.png")
    film(av, tmp_path / "wide.mp4", [np.zeros((16, 8208, 3), np.uint8)])
    Image.fromarray(NOISE).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:300])
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(800))
    for name, message in {
        "absent.mp4": "no such file",
        "empty.mp4": "is empty",
        "text.mp4": "no picture or video",
        "wide.png": "limit of 8192",
        "wide.mp4": "limit of 8192",
        "cut.png": "cut short",
        "sound.wav": "sound but no picture",
    }.items():
        with pytest.raises(MotiondbError, match=message):
            Footage(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_cannot_bring_in_another_file(av, tmp_path, name, text):
    film(av, tmp_path / "other.ts", numbered(9))
    (tmp_path / name).write_text(text)
    with pytest.raises(MotiondbError, match="no picture or video"):
        Footage(tmp_path / name)
