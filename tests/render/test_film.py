import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import motiondb
from formats.foreign_gltf import hero
from motiondb import Actor, Lens, MotiondbError, MotiondbWarning, Plate, Prop, Shot
from motiondb.render.gl.renderer import Renderer
from motiondb.render.movies import write_movie
from motiondb.render.outputs import Output
from motiondb.stage.costumes import Costume
from motiondb.stage.staging import Staging
from motiondb.stage.tracing import Tracing


@pytest.fixture
def walk(clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clips["walk"].motion[:60]


def decoded(av, path):
    with av.open(str(path)) as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
        return frames, file.duration / av.time_base, float(file.streams.video[0].average_rate)


@pytest.mark.parametrize(("fps", "count"), [(None, 30), (24, 24)])
def test_a_video_has_the_right_frame_count_and_duration(opengl, av, walk, fps, count):
    motiondb.film(walk, "walk.mp4", size=(160, 90), fps=fps, overlays="all")
    frames, seconds, rate = decoded(av, "walk.mp4")
    assert (len(frames), frames[0].shape, seconds, rate) == (count, (90, 160, 3), 1, count)
    assert all((a != b).any() for a, b in pairwise(frames))


def test_a_video_plate_plays_from_its_start_at_its_own_rate_and_size(opengl, av, walk):
    write_movie((np.full((64, 96, 4), 4 * n, "u1") for n in range(60)), "plate.mp4", 25, (96, 64))
    motiondb.film(walk, "out.mp4", background=Plate("plate.mp4", start=1))
    frames, seconds, rate = decoded(av, "out.mp4")
    assert (frames[0].shape, seconds, rate) == ((64, 96, 3), 1, 25)
    np.testing.assert_allclose(
        [frame[1, 1, 0] for frame in frames], 100 + 4 * np.arange(25), atol=3
    )


def test_a_photograph_keeps_its_pixels_and_the_actor_begins_at_the_point_given(opengl, clips, walk):
    photo = np.random.default_rng(0).integers(90, 160, (150, 200, 3), np.uint8)
    Image.fromarray(photo).save("photo.png")
    plate = Plate("photo.png", horizon=0.3, feet=(0.7, 0.8))
    motiondb.film(Actor(clips["idle"].motion, colour="red"), "out.png", at=0, background=plate)
    picture = np.array(Image.open("out.png"), int)
    rows, columns = np.nonzero(picture[..., 0] > picture[..., 1] + 90)
    assert (columns.mean() / 200, rows.max() / 150) == pytest.approx((0.7, 0.8), abs=0.04)
    assert (picture[:, :60] == photo[:, :60]).all() and (picture[:25] == photo[:25]).all()


def test_a_long_film_makes_no_more_on_the_device_than_a_short_one(opengl, clips, walk, monkeypatch):
    counts, close = [], Renderer.close
    monkeypatch.setattr(
        Renderer, "close", lambda own: [counts.append(len(own.device._owned)), close(own)]
    )
    for fps in (2, 20):
        motiondb.film(clips["walk"].motion[:180], "a.gif", size=(64, 36), fps=fps, overlays="all")
    assert counts[0] == counts[1]


@pytest.mark.parametrize("name", ["walk.gif", "walk.png"])
def test_without_moderngl_it_says_what_to_install_and_draws_the_stick_figure(
    walk, monkeypatch, name
):
    monkeypatch.setitem(sys.modules, "moderngl", None)
    with pytest.warns(MotiondbWarning, match=r"\[render\].*pip install.*stick figure"):
        motiondb.film(walk[:12], name, frames=2 if name.endswith("png") else None)
    assert Image.open(name).convert("RGB").getpixel((2, 2)) == (255, 255, 255)


def test_without_a_driver_it_names_the_packages_and_still_writes_an_mp4(av, walk, monkeypatch):
    moderngl = pytest.importorskip("moderngl")
    monkeypatch.setattr(moderngl, "create_context", lambda *_, **__: 1 / 0)
    with pytest.warns(MotiondbWarning, match="libegl1|graphics driver"):
        motiondb.film(walk[:12], "walk.mp4", size=(162, 94))
    frames, seconds, _ = decoded(av, "walk.mp4")
    assert (len(frames), frames[0].shape, seconds) == (6, (94, 162, 3), 0.2)


def test_without_pyav_an_mp4_is_refused_before_any_work(walk, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MotiondbError, match=r"unlike a \.gif.*pip install"):
        motiondb.film(walk, "walk.mp4")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (lambda: {"size": (5000, 100)}, "from 16 to 4096"),
        (lambda: {"size": "big"}, "a width and a height"),
        (lambda: {"at": 9}, "time up to 1"),
        (lambda: {"at": 0, "frames": 3}, "Leave out"),
        (lambda: {"overlays": "footprint"}, "Did you mean 'footprints'"),
        (lambda: {"layout": "ghosts"}, "Did you mean 'ghost'"),
        (lambda: {"crowd": 10**6}, "1 to 5,000"),
        (lambda: {"shots": ["close-up"]}, "a Shot is needed"),
        (lambda: {"lens": Lens(f_stop=0)}, "f_stop is 0"),
        (lambda: {"props": Prop()}, "a file or a box"),
        (lambda: {"props": Prop(box=(1, 1))}, "Give 3 numbers"),
        (lambda: {"props": Prop("chair.obj")}, "no prop"),
        (lambda: {"props": Prop(box=(1, 1, 1), joint="rigt_wrist")}, "right_wrist"),
        (lambda: {"props": Prop(box=(1, 1, 1), joint="head", held_by=2)}, "no actor '2'"),
        (lambda: {"props": Prop(box=(1, 1, 1), place=None)}, "the place is None"),
        (lambda: {"props": Prop(box=(1, 1, 1), facing=None)}, "facing is None"),
        (lambda: {"overlays": None}, "overlays is None"),
        (lambda: {"probe": 5}, "the probe is 5"),
        (lambda: {"over": 5}, "over is 5"),
        (lambda: {"background": ""}, "the background is ''"),
        (lambda: {"background": "none.jpg"}, "no such file"),
        (lambda: {"background": "none.jpg", "shots": Shot()}, "its own camera"),
        (lambda: {"background": Plate("a.jpg", pitch=3, horizon=0.4)}, "both pitch and horizon"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(walk, asked, message):
    with pytest.raises(MotiondbError, match=message):
        motiondb.film(walk, "out.png", **asked())
    assert not list(Path().iterdir())


def primitive_of(file):
    return file.content["meshes"][0]["primitives"][0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.content["images"].__setitem__(0, {"uri": "../skin.png"}), "outside its own"),
        (lambda f: f.content["images"].__setitem__(0, {"uri": "gone.png"}), "which is missing"),
        (lambda f: f.content["nodes"][-1].pop("mesh"), "no triangles"),
        (lambda f: f.content["nodes"][-1].pop("skin"), "no mesh hangs from its joints"),
        (lambda f: f.content.update(extensionsUsed=["KHR_draco_mesh_compression"]), "Draco"),
        (lambda f: primitive_of(f).update(indices=f.accessor([0, 1, 999], "u2")), "names a vertex"),
        (lambda f: primitive_of(f).update(material=7), r"materials\[7\]"),
        (lambda f: primitive_of(f).update(mode=9), "broken"),
        (
            lambda f: primitive_of(f)["attributes"].update(NORMAL=f.accessor([[0, 1, 0]])),
            "1 of NORMAL",
        ),
        (lambda f: f.content["skins"][0]["joints"].pop(), "a joint that its skin lacks"),
    ],
)
def test_a_broken_character_gets_a_clear_error(walk, spoil, message):
    spoil(file := hero(walk[:2]))
    with pytest.raises(MotiondbError, match=rf"hero\.glb: .*{message}"):
        motiondb.film(Actor(walk, character=file.write(Path("hero.glb"))), "out.png")


def test_a_broken_texture_is_left_out_with_a_warning(walk):
    file = hero(walk[:2])
    file.content["images"][0]["bufferView"] = file.view(b"no picture")
    with pytest.warns(MotiondbWarning, match="texture '0' is broken"):
        assert (
            not Costume.load(file.write(Path("hero.glb")), None).model.surfaces[0].material.textures
        )


def test_a_misspelt_morph_lists_the_characters_own(walk):
    actor = Actor(walk, character=hero(walk[:2]).write(Path("hero.glb")), morphs={"morph0": 1})
    with pytest.raises(MotiondbError, match="Did you mean 'morph_0'"):
        motiondb.film(actor, "out.png")


def test_a_morph_needs_only_one_of_those_who_share_it(walk):
    morphs, file = {"MORPH_0": 1}, hero(walk[:2]).write(Path("hero.glb"))
    cast = [Actor(walk, morphs=morphs), Actor(walk, character=file, morphs=morphs)]
    assert [one.morphs for one in Staging(cast).figures(0)] == [{}, {"morph_0": 1}]


def test_the_output_cannot_replace_a_texture_that_the_character_refers_to(walk):
    Image.new("RGB", (2, 2)).save("skin.png")
    file = hero(walk[:2])
    file.content["images"][0] = {"uri": "skin.png"}
    with pytest.raises(MotiondbError, match="overwrite an input"):
        motiondb.film(Actor(walk, character=file.write(Path("hero.glb"))), "skin.png")


def test_a_crop_of_a_background_leaves_its_camera_alone(opengl, clips, walk):
    Image.new("RGB", (200, 200), "grey").save("photo.png")
    plate, pictures = Plate("photo.png", horizon=0.4, feet=(0.6, 0.7)), []
    for size in ((200, 200), (200, 120), (120, 200)):
        motiondb.film(clips["idle"].motion, "out.png", at=0, background=plate, size=size)
        pictures.append(np.array(Image.open("out.png"), int))
    whole, wide, tall = pictures
    assert np.ptp(wide) > 100
    assert np.abs(whole[40:160] - wide).mean() < 0.1 > np.abs(whole[:, 40:160] - tall).mean()


@pytest.mark.parametrize(("thickness", "shows"), [(0.01, True), (0.2, False)])
def test_the_path_shows_on_a_rug_and_not_through_a_platform(opengl, walk, thickness, shows):
    pictures, shot = [], Shot(size="long", pitch=50)
    for overlays in ((), "path"):
        rug = Prop(box=(40, thickness, 40))
        motiondb.film(walk, "a.png", at=0, size=(160, 90), props=rug, overlays=overlays, shots=shot)
        pictures.append(np.array(Image.open("a.png")))
    assert (pictures[0] != pictures[1]).any() == shows


@pytest.mark.parametrize(("yaw", "pitch"), [(180, 0), (60, 25), (-100, -10)])
def test_over_a_video_each_joint_is_where_the_plans_view_has_it(opengl, av, db, walk, yaw, pitch):
    view = motiondb.View(yaw, pitch, 40, (0, 1), ((70, 110), (90, 100)))
    plan = replace(motiondb.query(db, motiondb.Tags("walk"), seconds=1), view=view)
    tracing = Tracing.of(Actor(plan), "video.mp4")
    part = Staging([tracing.actor]).cast[0].part
    wanted = view.project(motiondb.stitch(plan).world_positions[30], 0.5)
    seen = tracing.camera(part, 0.5, (160, 128), 128).project(part.source.world_positions[30], 1.25)
    np.testing.assert_allclose(seen[:, :2] * (160, 128), wanted, atol=0.8)  # 2 cm
    write_movie([np.zeros((128, 160, 4), "u1")] * 5, "video.mp4", 5, (160, 128))
    motiondb.film(plan, "out.png", over="video.mp4", at=0.5)
    rows, columns = np.nonzero(np.array(Image.open("out.png")).max(axis=2) > 20)
    np.testing.assert_allclose((columns.min(), rows.min()), wanted.min(axis=0), atol=10)
    np.testing.assert_allclose((columns.max(), rows.max()), wanted.max(axis=0), atol=8)


def test_the_stick_figure_takes_a_size(walk):
    for name, at in (("a.gif", None), ("a.png", 0.1)):
        Output(name, (90, 60), at=at).write_stick_figure(walk[:9])
        assert Image.open(name).size == (90, 60)
