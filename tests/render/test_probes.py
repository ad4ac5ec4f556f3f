import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from motiondb import MotiondbError, MotiondbWarning
from motiondb.motion.rotations import normalized
from motiondb.render.lighting import COSINE_LOBE, harmonics
from motiondb.render.panorama import directions, solid_angles
from motiondb.render.plate_light import exposed, exposure, lighting_from_plate
from motiondb.render.probe_light import lighting_of
from motiondb.render.probes import read_probe
from motiondb.stage.camera import Camera

RAYS, AREAS = directions(160, 320), solid_angles(160, 320)
NORMALS = normalized(np.random.default_rng(0).normal(size=(100, 3)))
OVERCAST = np.where(RAYS[..., 1:2] > 0, (1 + 2 * RAYS[..., 1:2]) / 3, 0.05) * [0.9, 1, 1.1]
CAMERA = Camera.aimed([0, 1.6, 0], yaw=0.7, pitch=0.05, fov=0.9, focus=3)


def lamp(direction, degrees, colour):
    disc = RAYS @ normalized(np.array(direction, float)) > math.cos(math.radians(degrees))
    return disc[..., None] / AREAS[disc].sum() * np.broadcast_to(colour, 3)


def degrees_off(light, direction):
    return math.degrees(math.acos(min(1, light.direction @ normalized(np.array(direction, float)))))


def integrated(probe):
    power = (probe * solid_angles(*probe.shape[:2])[..., None]).reshape(-1, 3)
    rays = directions(*probe.shape[:2]).reshape(-1, 3)
    rays, power = rays.astype(np.float32), power.astype(np.float32)
    parts = np.split(NORMALS.astype(np.float32), 5)
    return np.vstack([np.maximum(normals @ rays.T, 0) @ power for normals in parts])


def write_hdr(path, pixels, size=None, magic="RADIANCE"):
    """With no run lengths."""
    exponents = np.frexp(pixels.max(axis=-1, keepdims=True))[1]
    rgbe = np.dstack([pixels * 2.0 ** (8 - exponents), exponents + 128]).astype(np.uint8)
    size = size or f"-Y {pixels.shape[0]} +X {pixels.shape[1]}"
    path.write_bytes(f"#?{magic}\nFORMAT=32-bit_rle_rgbe\n\n{size}\n".encode() + rgbe.tobytes())
    return path


def encode(av, path, pixels, **options):
    encoder = av.CodecContext.create(path.suffix[1:], "w")
    encoder.height, encoder.width = pixels.shape[:2]
    encoder.pix_fmt, encoder.options = "gbrpf32le", options
    frame = av.VideoFrame.from_ndarray(pixels.astype(np.float32), "gbrpf32le")
    path.write_bytes(b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)])))
    return path


def speckle(height=10, width=20):
    """Over many stops, and exact in every format."""
    rng = np.random.default_rng(0)
    return rng.integers(128, 256, (height, width, 3)) * 2.0 ** rng.integers(-12, 7, (height, 1, 1))


def plate(sky, ground):
    frame = np.zeros((90, 160, 4), np.uint8)
    frame[:40, :, :3], frame[40:, :, :3] = sky, ground
    return frame


def test_columns_follow_three_js_and_the_top_is_up():
    assert directions(1, 2)[0] == pytest.approx(np.array([[0, 0, -1], [0, 0, 1]]))
    assert directions(1, 1)[0, 0] == pytest.approx([1, 0, 0])
    assert RAYS[0, :, 1].min() > 0.999


@pytest.mark.parametrize("direction", [(1, 2, 3), (-1, 0.3, 0), (0, 1, 0), (0.05, -1, 0)])
@pytest.mark.parametrize("radius", [3, 15])
def test_a_planted_light_is_recovered_even_on_the_seam_or_a_pole(direction, radius):
    (light,) = lighting_of(OVERCAST + lamp(direction, radius, (9, 7, 4))).lights
    assert degrees_off(light, direction) < 0.5
    assert light.colour == pytest.approx([9, 7, 4], rel=0.04)
    assert math.degrees(light.radius) == pytest.approx(radius, rel=0.1, abs=0.7)


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_three_lights_in_a_noisy_sky_are_within_five_degrees_and_no_energy_is_lost(seed):
    rng = np.random.default_rng(seed)
    while (np.triu((axes := normalized(rng.normal(size=(3, 3)))) @ axes.T, 1) > 0.85).any():
        pass
    lamps = map(lamp, axes, rng.uniform(1, 10, 3), (12, 6, 3))
    probe = (OVERCAST + sum(lamps)) * rng.uniform(0.7, 1.3, (*AREAS.shape, 1))
    lighting = lighting_of(probe)
    assert max(degrees_off(*pair) for pair in zip(lighting.lights, axes, strict=True)) < 5
    total = lighting.ambient[0] * math.sqrt(4 * math.pi) + sum(x.colour for x in lighting.lights)
    assert total == pytest.approx(np.tensordot(AREAS, probe))


def test_two_lights_eight_degrees_apart_are_told_apart():
    first, second = lighting_of(OVERCAST + lamp((0, 0, 1), 2, 5) + lamp((0.14, 0, 1), 2, 3)).lights
    assert max(degrees_off(first, (0, 0, 1)), degrees_off(second, (0.14, 0, 1))) < 0.5


def test_the_panes_of_a_window_leave_room_for_other_lights():
    panes = sum(lamp((x, y, 1), 2, 2) for x in (-0.1, 0, 0.1) for y in (-0.1, 0.1))
    probe = OVERCAST + panes + lamp((1, 1, 0), 2, 1.5) + lamp((-1, 1, 0), 2, 1)
    pairs = zip(lighting_of(probe).lights, [(0, 0, 1), (1, 1, 0), (-1, 1, 0)], strict=True)
    assert max(degrees_off(*pair) for pair in pairs) < 1


@pytest.mark.parametrize("probe", [OVERCAST, np.ones((1, 2, 3)), np.zeros((4, 8, 3))])
def test_an_even_sky_has_no_lights(probe):
    assert exposed(lighting_of(probe), None).lights == ()


@pytest.mark.parametrize("power", [1, 2, 4])
def test_the_irradiance_of_a_smooth_probe_is_within_five_percent(power):
    glow = np.maximum(RAYS @ [0.6, 0.64, -0.48], 0)[..., None] ** power * [2, 1.5, 1]
    probe = 0.4 + 0.2 * RAYS * [1, -1, 1] + glow
    assert lighting_of(probe).irradiance(NORMALS) == pytest.approx(integrated(probe), rel=0.05)


def test_lights_left_in_the_harmonics_do_not_ring_below_zero():
    probe = sum(lamp(axis, 2, 9) for axis in -np.eye(3)) + lamp((1, 1, 1), 2, 5)
    ambient = lighting_of(probe).ambient
    assert (harmonics(RAYS) * COSINE_LOBE @ ambient).min() > -1e-3 * ambient[0, 0] > -1


def test_turning_carries_the_lights_and_the_ambient_from_z_to_x():
    probe = 1 + 0.5 * RAYS + lamp((0, 1, 1), 4, 9)
    turned, rolled = lighting_of(probe, math.pi / 2), lighting_of(np.roll(probe, -80, axis=1))
    assert degrees_off(turned.lights[0], (1, 1, 0)) < 0.5
    assert turned.irradiance(NORMALS) == pytest.approx(rolled.irradiance(NORMALS))


def test_a_real_sun_is_found_and_its_irradiance_is_close(av, scene):
    probe = read_probe(scene / "quarry_01_1k.hdr")
    lighting = lighting_of(probe)
    sun = directions(*probe.shape[:2]).reshape(-1, 3)[probe.sum(axis=-1).argmax()]
    assert degrees_off(lighting.lights[0], sun) < 0.5
    assert np.abs(lighting.irradiance(NORMALS) / integrated(probe) - 1).mean() < 0.02


def test_exposure_undoes_the_unit_of_a_probe_and_follows_the_plate():
    even = lighting_of(np.full((4, 8, 3), 5000.0))
    assert exposed(even, None).irradiance(NORMALS) == pytest.approx(math.pi, rel=1e-3)
    dark, middle, pale = (exposure(even, plate(grey, grey)) * 5000 for grey in (0, 118, 255))
    assert 0 < dark < 0.2 and middle == pytest.approx(1, abs=0.02) and 1.2 < pale < 2


@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 400), st.floats(-1.57, 1.57))
def test_any_plate_gives_one_high_soft_light_and_some_light_all_round(seed, height, width, pitch):
    frame = np.random.default_rng(seed).choice([0, 255, 60][: seed % 3 + 1], (height, width, 4))
    frame = frame.astype(np.uint8)
    lighting = lighting_from_plate(frame, Camera.aimed([0, 1, 0], seed, pitch, 0.9, 3))
    (light,) = lighting.lights
    assert light.direction[1] > 0.5 and light.radius > 0.1 and light.colour.min() > 0
    assert lighting.ambient_irradiance(NORMALS).min() > 0
    assert exposure(lighting, frame) == pytest.approx(1)


def test_a_plate_lends_its_sky_from_above_and_its_ground_from_below():
    lighting = lighting_from_plate(plate((120, 170, 240), (150, 110, 70)), CAMERA)
    above, below = lighting.ambient_irradiance(np.array([[0, 1.0, 0], [0, -1, 0]]))
    assert above[2] > 1.3 * above[0] and below[0] > 1.3 * below[2] and above[1] > below[1]


@pytest.mark.parametrize("side", [1, -1])
def test_the_light_of_a_plate_is_on_its_brighter_side(side):
    frame = plate(150, 100)
    frame[:, 80:] += 30
    (light,) = lighting_from_plate(frame[:, ::side], CAMERA).lights
    assert side * light.direction @ CAMERA.axes[0] > 0.4


@pytest.mark.parametrize(
    ("white", "ahead"), [(np.s_[5:15, 120:130], True), (np.s_[70:, :9], False), (np.s_[:40], False)]
)
def test_a_highlight_is_a_source_but_a_white_shoe_or_sky_is_not(white, ahead):
    frame = plate(150, 100)
    frame[white] = 255
    (light,) = lighting_from_plate(frame, CAMERA).lights
    across, _, depth = CAMERA.project(CAMERA.place + light.direction, 16 / 9)
    assert (depth > 0 and across == pytest.approx(125 / 160, abs=0.02)) == ahead


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.hdr", {}), ("a.exr", {"format": "half", "compression": "zip16"}), ("a.exr", {})],
)
def test_a_probe_is_read_exactly_and_refused_if_cut_short(av, tmp_path, name, options):
    path = encode(av, tmp_path / name, speckle(), **options)
    assert np.array_equal(read_probe(path), speckle())
    for kept in (path.stat().st_size - 30, 400, 20):
        path.write_bytes(path.read_bytes()[:kept])
        with pytest.raises(MotiondbError, match=r"Save it again"):
            read_probe(path)


@pytest.mark.parametrize(
    ("size", "stored"),
    [
        ("-Y 10 +X 20", speckle()),
        ("+Y 10 -X 20", speckle()[::-1, ::-1]),
        ("+X 20 +Y 10", np.rot90(speckle(), -1)),
    ],
)
def test_radiance_pixels_may_come_in_any_order(av, tmp_path, size, stored):
    path = write_hdr(tmp_path / "a.hdr", stored, size, "RGBE")
    assert np.array_equal(read_probe(path), speckle())
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(MotiondbError, match="cut short"):
        read_probe(path)


def test_values_that_are_no_light_are_mended(av, tmp_path):
    pixels = np.full((2, 4, 3), 2.0)
    pixels[0, :, 0] = np.inf, np.nan, -1, 8
    with pytest.warns(MotiondbWarning, match="not finite"):
        assert list(read_probe(encode(av, tmp_path / "a.exr", pixels))[0, :, 0]) == [8, 0, 0, 8]


def test_an_ordinary_panorama_is_made_linear_with_a_warning(tmp_path):
    Image.new("RGB", (8, 4), (255, 188, 0)).save(tmp_path / "a.png")
    with pytest.warns(MotiondbWarning, match="clips its lights"):
        assert read_probe(tmp_path / "a.png")[2, 2] == pytest.approx([1, 0.5, 0], abs=0.005)


@pytest.mark.parametrize(("name", "z"), [("a_angular.hdr", -1), ("MirrorBall.hdr", 1)])
def test_a_square_probe_is_unwrapped_as_its_name_says(av, tmp_path, name, z):
    y, x = np.mgrid[1:-1:128j, -1:1:128j]
    # Both of these are 60 degrees from the middle.
    spot = np.hypot(x - 0.8 / (2.5 - z / 2), y - 0.6 / (2.5 - z / 2)) < 0.05
    probe = read_probe(write_hdr(tmp_path / name, np.dstack([1 + 999 * spot] * 3)))
    assert degrees_off(lighting_of(probe).lights[0], (0.8, 0.6, z / math.sqrt(3))) < 2


@pytest.mark.parametrize(
    ("pixels", "size", "message"),
    [
        (speckle(10, 10), None, "angular map or a mirror ball"),
        (speckle(10, 30), None, "2:1"),
        (0 * speckle(), None, "black all over"),
        (speckle(), "-Y 50000 +X 100000", "limit of 8192"),
        (speckle(), "-Y 0 +X 0", "damaged"),
    ],
)
def test_an_unusable_probe_is_refused(av, tmp_path, pixels, size, message):
    with pytest.raises(MotiondbError, match=message):
        read_probe(write_hdr(tmp_path / "a.hdr", pixels, size))
