"""Pixels with known answers."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_dilation

import motiondb
from formats.foreign_gltf import Gltf
from motiondb import Actor, Lens, Plate, Prop, Shot
from motiondb.formats.colours import linear, srgb
from motiondb.render.gl import renderer as rendering
from motiondb.render.gl.renderer import Renderer
from motiondb.render.lighting import Light, Lighting
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.camera import Camera
from motiondb.stage.staging import Staging

SIZE = (256, 144)
ASPECT = SIZE[0] / SIZE[1]
CAMERA = Camera.aimed((0, 1.6, 5), np.pi, 0.15, 0.6, 5)
NOISE = np.random.default_rng(0).integers(0, 256, (SIZE[1], SIZE[0], 4), np.uint8)
GREY = np.full_like(NOISE, 180)


@pytest.fixture
def renderer(opengl):
    with Renderer(SIZE) as own:
        yield own


@pytest.fixture
def standing(clips):
    return Actor(clips["idle"].motion[:2], place=(0, 0), facing=0)


@pytest.fixture
def still(opengl, tmp_path):
    def picture(actors, **more):
        motiondb.film(actors, tmp_path / "still.png", **{"at": 0, "size": SIZE} | more)
        return np.array(Image.open(tmp_path / "still.png"), int)

    return picture


def sun(direction, radius=0.01):
    """Half of the floor's light is the sun's."""
    ambient, way = np.zeros((9, 3)), np.array(direction) / np.linalg.norm(direction)
    ambient[0] = 0.4 * np.sqrt(4 * np.pi)
    return Lighting((Light(way, np.full(3, 0.4 * np.pi / way[1]), radius),), ambient)


def drawn(renderer, figures, setting, camera=CAMERA):
    return renderer.draw([(figures, camera)], setting)[..., :3].astype(int)


def pixel_of(point, camera=CAMERA):
    across, down, _ = camera.project(np.array(point, float), ASPECT)
    return int(down * SIZE[1]), int(across * SIZE[0])


def props(standing, *listed):
    return Staging([standing], listed).figures(0)[1:]


def test_a_plate_is_unchanged_away_from_the_body_and_its_shadow(renderer, standing):
    figures, lighting = Staging([standing]).figures(0), sun((-1, 1, 0))
    changed = (
        drawn(renderer, figures, Setting(lighting, plate=NOISE, grid=False)) != NOISE[..., :3]
    ).any(-1)
    allowed = np.zeros_like(changed)
    for low, high in (((-0.45, 0, 0), (0.45, 1.85, 0)), ((-1, 0, 1), (2.1, 0, -1))):
        (bottom, left), (top, right) = pixel_of(low), pixel_of(high)
        allowed[top : bottom + 1, left : right + 12] = True
    assert changed.sum() > 900
    assert not (changed & ~binary_dilation(allowed, iterations=3)).any()


def test_a_shadow_takes_the_suns_share_of_the_plate_where_geometry_says(renderer, standing):
    slab = props(standing, Prop(box=(1, 0.05, 1), height=1.0))
    picture = drawn(renderer, slab, Setting(sun((-1, 1, 0)), plate=GREY, grid=False))
    wanted = 255 * srgb(0.5 * linear(np.array(180 / 255)))
    assert picture[pixel_of((1, 0, 0))] == pytest.approx(wanted, abs=2)
    for lit in ((0.3, 0, 0), (1.7, 0, 0), (-1, 0, 0), (1, 0, 0.8)):
        assert (picture[pixel_of(lit)] == 180).all()


def test_a_shadow_is_softer_the_farther_it_falls(renderer, standing):
    above = Camera.aimed((0, 6, 0.01), np.pi, 1.55, 0.5, 6)

    def penumbra(height):
        slab = props(standing, Prop(box=(1.4, 0.02, 1.4), height=height, place=(-height, 0)))
        row = drawn(renderer, slab, Setting(sun((-1, 1, 0), 0.08), plate=GREY, grid=False), above)
        return np.count_nonzero(np.abs(row[72, 135:, 0] - 156) < 20)

    assert 2 * penumbra(0.5) < penumbra(2.5)


def test_a_stand_in_hides_the_body_and_takes_its_shadow_but_is_not_seen(renderer, standing):
    setting = Setting(sun((0, 0.5, 1)), plate=GREY, grid=False)

    def with_wall(z):
        wall = Prop(box=(3, 1.0, 0.1), place=(0, z), stand_in=True)
        return drawn(renderer, Staging([standing], [wall]).figures(0), setting)

    in_front, behind = with_wall(1), with_wall(-1)
    assert (in_front[pixel_of((0.09, 0.6, 0))] == 180).all()
    assert (in_front[pixel_of((0, 1.3, 0))] != 180).any()
    assert (behind[pixel_of((1.2, 0.5, -0.95))] == 180).all()
    seen_from_aside = Camera.aimed((3, 1.2, 3), -2.4, 0.1, 0.6, 5)
    wall = Staging([standing], [Prop(box=(3, 2, 0.1), place=(0, -1), stand_in=True)]).figures(0)
    assert (
        drawn(renderer, wall, setting, seen_from_aside)[
            pixel_of((0, 0.75, -0.95), seen_from_aside)
        ].max()
        < 140
    )


def test_no_second_shadow_falls_where_a_stand_in_already_shades_the_plate(renderer, standing):
    slab, roof = Prop(box=(1, 0.05, 1), height=1), Prop(box=(4, 0.1, 4), height=3, place=(-2, 0))
    figures = props(standing, slab, replace(roof, stand_in=True))
    picture = drawn(renderer, figures, Setting(sun((-1, 1, 0)), plate=GREY, grid=False))
    assert (picture[pixel_of((1, 0, 0))] == 180).all()


def test_a_texture_shows_its_own_colours_the_right_way_up_with_smooth_edges(
    renderer, standing, tmp_path
):
    colours = np.array([[(200, 30, 90), (128, 128, 128)], [(40, 220, 60), (255, 255, 255)]], "u1")
    Image.fromarray(colours.repeat(8, 0).repeat(8, 1)).save(tmp_path / "map.png")
    file = Gltf()
    image = {"bufferView": file.view((tmp_path / "map.png").read_bytes()), "mimeType": "image/png"}
    sampler = file.add("samplers", {"wrapS": 33071, "wrapT": 33071})
    use = {"index": file.add("textures", {"source": file.add("images", image), "sampler": sampler})}
    material = {"pbrMetallicRoughness": {"baseColorTexture": use}}
    material["extensions"] = {"KHR_materials_unlit": {}}
    corners = [(-1, 0.2, 0), (1, 0.3, 0), (-1, 2.1, 0), (1, 2.2, 0)]
    own = {
        "POSITION": file.accessor(corners),
        "TEXCOORD_0": file.accessor([(0, 1), (1, 1), (0, 0), (1, 0)]),
    }
    strip = {"attributes": own, "mode": 5, "material": file.add("materials", material)}
    file.node("card")
    file.content["nodes"][0]["mesh"] = file.add("meshes", {"primitives": [strip]})
    card = props(standing, Prop(file.write(tmp_path / "card.glb")))
    picture = drawn(renderer, card, Setting(sun((0, 1, 0.001)), plate=0 * GREY, grid=False))
    shown = [[picture[pixel_of((x, y, 0))] for x in (-0.5, 0.5)] for y in (1.7, 0.7)]
    np.testing.assert_allclose(shown, colours, atol=2)
    # Along the white part's slanted edge, pixels are a quarter, half or three quarters lit.
    (row, left), (_, right) = pixel_of((0.2, 0.26, 0)), pixel_of((0.85, 0.3, 0))
    levels = np.unique(np.round(linear(picture[row - 3 : row + 3, left:right, 0] / 255), 2))
    np.testing.assert_allclose(levels, [0, 0.25, 0.5, 0.75, 1], atol=0.015)


@pytest.mark.parametrize("crowd", [None, 12])
def test_drawing_only_where_bodies_and_shadows_are_loses_nothing(
    renderer, clips, monkeypatch, crowd
):
    staging, rng = (
        Staging([Actor(clips["run"].motion[:60], place=(0, 0))], crowd=crowd),
        np.random.default_rng(2),
    )
    views = []
    for time in rng.uniform(0, 0.7, 6):
        middle, yaw = staging.figures(time)[0].joints[0, 0, :, 3], rng.uniform(0, 7)
        aimed = Camera.aimed(middle, yaw, rng.uniform(0, 1.2), 0.8, distance := rng.uniform(0.6, 6))
        views.append(
            (staging.figures(time), replace(aimed, place=middle + distance * aimed.axes[2]))
        )
    setting = Setting(studio_lighting(1))
    spared = [drawn(renderer, figures, setting, camera) for figures, camera in views]
    covered = rendering.covered
    monkeypatch.setattr(rendering, "covered", lambda *given: covered(*given) | True)
    monkeypatch.setattr(rendering.View, "sees_lines", lambda *_: True)
    for picture, (figures, camera) in zip(spared, views, strict=True):
        assert np.abs(picture - drawn(renderer, figures, setting, camera)).max() <= 2


def test_the_lens_grades_in_linear_light(renderer):
    def graded(**lens):
        return drawn(renderer, [], Setting(sun((0, 1, 0)), Lens(**lens), plate=NOISE, grid=False))

    light = linear(NOISE[..., :3] / 255)
    assert np.abs(graded(exposure=-1) - 255 * srgb(light / 2)).max() < 1.5
    grey = 255 * srgb(light @ [0.2126, 0.7152, 0.0722])
    assert np.abs(graded(saturation=0) - grey[..., None]).max() < 1.5
    assert (
        np.abs(graded(contrast=1.5) - 255 * srgb((0.18 * (light / 0.18) ** 1.5).clip(0, 1))).max()
        < 1.5
    )
    dimmed = graded(vignette=0.5)
    assert np.abs(dimmed[72, 128] - NOISE[72, 128, :3]).max() <= 1
    assert np.abs(dimmed[0, 0] - 255 * srgb(light[0, 0] / 2)).max() < 3
    warm = graded(warmth=1).mean(axis=(0, 1)) - NOISE[..., :3].mean(axis=(0, 1))
    assert warm[0] > 3 and warm[2] < -3


def steepest(picture, rows, columns):
    return np.abs(np.diff(picture[rows, columns].sum(axis=-1), axis=1)).max()


def test_what_is_out_of_focus_is_blurred_and_the_subject_is_not(opengl, standing):
    figures = props(
        standing, Prop(box=(0.5, 3, 0.1), place=(-0.5, 0)), Prop(box=(2, 9, 0.1), place=(3, -15))
    )
    with Renderer((640, 360)) as renderer:
        sharp, open_wide = (
            drawn(renderer, figures, Setting(sun((0, 1, 0.3)), Lens(f_stop=f), grid=False))
            for f in (None, 0.3)
        )
    near, far = ((slice(40, 60), own) for own in (slice(200, 320), slice(340, 500)))
    assert steepest(open_wide, *near) > 0.9 * steepest(sharp, *near)
    assert steepest(open_wide, *far) < 0.4 * steepest(sharp, *far)


def test_an_open_shutter_smears_what_moves_and_nothing_else(still, clips, tmp_path):
    Image.fromarray(NOISE[..., :3] // 8).save(tmp_path / "plate.png")
    more = {"background": Plate(tmp_path / "plate.png", angle=90), "at": 0.5, "fps": 8}
    sharp, smeared = (
        still(clips["run"].motion[:60], lens=Lens(shutter_degrees=angle), **more)
        for angle in (0, 360)
    )
    touched = [(one != NOISE[..., :3] // 8).any(axis=-1) for one in (sharp, smeared)]
    assert 1.3 * touched[0][:72].sum() < touched[1][:72].sum() < 2500
    assert not touched[1][:, :20].any()


def test_a_ghost_shows_what_is_behind_it(renderer, standing):
    def chest(opacity, plate):
        figures = Staging([replace(standing, opacity=opacity)]).figures(0)
        picture = drawn(renderer, figures, Setting(sun((0, 1, 0.1)), plate=plate, grid=False))
        return linear(picture[pixel_of((0, 1.25, 0.1))] / 255)

    behind = linear(np.array(180 / 255))
    assert chest(0.4, GREY) - chest(0.4, 0 * GREY) == pytest.approx(0.6 * behind, abs=0.02)
    assert chest(1, GREY) == pytest.approx(chest(1, 0 * GREY))


@pytest.mark.parametrize(("size", "screen"), [(0.8, (0.3, 0.5)), (0.4, (0.7, 0.35))])
def test_the_drawn_body_has_the_size_and_place_of_its_shot(still, standing, size, screen):
    red = replace(standing, colour="red")
    picture = still(red, shots=Shot(size=size, screen=screen, angle=0, pitch=0), size=(400, 300))
    rows, columns = np.nonzero(picture[..., 0] > picture[..., 1] + 60)
    assert np.ptp(rows) / 300 == pytest.approx(size, abs=0.03)
    assert (columns.min() + columns.max()) / 800 == pytest.approx(screen[0], abs=0.03)


@pytest.mark.parametrize(("turn", "side"), [(90, 1), (-90, -1)])
def test_a_probes_sun_casts_the_shadow_away_from_itself(still, standing, av, tmp_path, turn, side):
    rgbe = np.tile(np.array([128, 128, 128, 124], "u1"), (32, 64, 1))
    rgbe[8, 31:33, 3] = 135  # half way up the sky, in the middle
    (tmp_path / "sun.hdr").write_bytes(
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + rgbe.tobytes()
    )
    picture = still(
        standing, probe=tmp_path / "sun.hdr", probe_turn=turn, shots=Shot(angle=0, pitch=30)
    )
    floor = picture[95:].sum(axis=-1)
    assert side * (floor[:, 50:110].min() - floor[:, 146:206].min()) > 60
