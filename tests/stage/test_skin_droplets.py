"""Tears and sweat, on a flat sheet where the answers are known and on the built-in head."""

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from motiondb.errors import MotiondbError
from motiondb.formats.model import Material, Surface, rigid
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.face.landmarks import CHIN, EYE, MOUTH
from motiondb.stage.person.looks import Looks
from motiondb.stage.skin import flow
from motiondb.stage.skin.complexion import Complexion
from motiondb.stage.skin.droplets import MOST_DROPLETS, Droplets
from motiondb.stage.skin.emotions import CALM, Feeling, Mood
from motiondb.stage.skin.terrain import Spot, Terrain

UPRIGHT, CRYING, SWEATING = np.eye(3, 4), Feeling(tears=1.0), Feeling(sweat=1.0)


def turned(axes, degrees, place=(0, 0, 0)):
    return np.column_stack([Rotation.from_euler(axes, degrees, degrees=True).as_matrix(), place])


FACE_UP, FACE_DOWN = turned("x", -90), turned("x", 90)


@pytest.fixture(scope="module")
def sheet():
    """It is 20 cm square and faces +Z. Its morph `out` moves it 1 cm that way."""
    grid = np.arange(41 * 41).reshape(41, 41)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    places = np.pad(np.indices(grid.shape).reshape(2, -1).T * 0.005 - 0.1, ((0, 0), (0, 1)))
    normals = np.tile([0.0, 0, 1], (grid.size, 1))
    out = {"out": np.hstack([0.01 * normals, 0 * normals])}
    return Terrain(Surface(Material(), triangles, places, normals, *rigid(grid.size), morphs=out))


@pytest.fixture(scope="module")
def skin():
    return head_surfaces(Looks(), 0)[0]


def wetted(sheet, *drops):
    droplets = Droplets(sheet)
    for x, y, radius in drops:
        droplets.add(sheet.from_ahead(x + 1e-5, np.array([y + 2e-5]))[0], radius)
    return droplets


def after(droplets, seconds, head=UPRIGHT, rate=60):
    for _ in range(round(seconds * rate)):
        droplets.step(1 / rate, head, {})
    return droplets.drops()


def states(skin, feeling, seconds, head=UPRIGHT, rate=30, seed=0):
    complexion = Complexion(skin, seed)
    for _ in range(round(seconds * rate)):
        complexion.step(1 / rate, head, feeling, {})
        yield complexion.state()


@pytest.mark.parametrize("roll", [0, 35, -90, 180])
def test_a_drop_runs_down_the_world_however_the_skin_is_turned(sheet, roll):
    head = turned("zy", (roll, 50))
    ((*_, place),) = after(wetted(sheet, (0, 0, 0.0026)), 1.5, head)[["radius", "place"]]
    moved = head[:, :3] @ place
    assert place[2] == 0
    assert -0.07 < moved[1] < -0.03
    assert np.hypot(moved[0], moved[2]) < 0.2 * -moved[1]


@pytest.mark.parametrize(("radius", "head"), [(0.001, UPRIGHT), (0.003, FACE_UP)])
def test_a_small_drop_is_held_and_so_is_a_large_one_on_the_level(sheet, radius, head):
    droplets = wetted(sheet, (0, 0, radius))
    assert after(droplets, 2, head)["place"] == pytest.approx(np.zeros((1, 3)), abs=3e-5)
    assert not len(droplets.streaks())


def test_a_drop_goes_with_a_morph(sheet):
    droplets = wetted(sheet, (0, 0, 0.001))
    droplets.step(0, UPRIGHT, {"out": 0.5, "unknown": 1})
    assert droplets.drops()["place"][0, 2] == pytest.approx(0.005)


def test_merging_keeps_volume_and_spares_drops_that_do_not_touch(sheet):
    droplets = wetted(sheet, (0, 0, 0.003), (0.004, 0, 0.004), (0, 0.004, 0.005), (0.03, 0, 0.002))
    droplets.step(0, FACE_UP, {})
    assert sorted(droplets.drops()["radius"]) == pytest.approx([0.002, 0.006])  # 27 + 64 + 125


def test_two_drops_that_would_each_be_held_run_once_merged(sheet):
    (alone,) = after(wetted(sheet, (0, 0, 0.0016)), 1)["place"]
    (merged,) = after(wetted(sheet, (0, 0, 0.0016), (0.002, 0, 0.0016)), 1)["place"]
    assert merged[1] < -0.005 < -0.001 < alone[1]


def test_a_trail_is_unbroken_and_dries_from_its_start(sheet):
    droplets = wetted(sheet, (0, -0.05, 0.0026))
    (place,), trail = after(droplets, 1)["place"], droplets.streaks()
    assert trail["start"][0] == pytest.approx([0, -0.05, 0], abs=3e-5)
    assert trail["start"][1:] == pytest.approx(trail["end"][:-1])
    assert trail["end"][-1] == pytest.approx(place)
    assert (np.diff(trail["wetness"]) > 0).all()
    after(droplets, flow.DRYING_SECONDS / 2)
    assert droplets.streaks()["wetness"][0] == pytest.approx(trail["wetness"][0] - 0.5)
    after(droplets, flow.DRYING_SECONDS)
    assert droplets.dry
    assert not len(droplets.streaks())


def test_a_drop_runs_faster_down_a_wet_trail(sheet):
    droplets = wetted(sheet, (0, 0, 0.0035))
    after(droplets, 3)
    droplets.add(sheet.from_ahead(1e-5, np.array([2e-5]))[0], 0.002)
    on_dry = after(wetted(sheet, (0, 0, 0.002)), 1.5)["place"][0, 1]
    assert after(droplets, 1.5)["place"][0, 1] < 1.15 * on_dry < 0


def test_a_drop_that_leaves_an_overhang_falls_freely_whatever_the_head_does(sheet):
    droplets = wetted(sheet, (0, 0, 0.003))
    while droplets.count:
        droplets.step(1 / 60, FACE_DOWN, {})
    start = FACE_DOWN @ np.append(droplets.drops()["place"], 1)
    elsewhere = turned("yx", (40, 70), (0.3, 0.1, 0))
    end = elsewhere @ np.append(after(droplets, 0.2, elsewhere)["place"], 1)
    assert end - start == pytest.approx([0, -9.81 * 0.2**2 / 2, 0])
    assert not len(after(droplets, 0.2))


def test_what_would_break_the_kernel_is_refused(sheet):
    with pytest.raises(MotiondbError, match="triangle"):
        Droplets(sheet).add(Spot(10**6, 0, 0), 0.001)
    for dt, head in ((np.nan, UPRIGHT), (-1, UPRIGHT), (0.1, UPRIGHT * np.nan), (0.1, np.eye(3))):
        with pytest.raises(MotiondbError, match="finite"):
            wetted(sheet, (0, 0, 0.001)).step(dt, head, {})


def distances(points, corners):
    """To the nearest triangle that each point is over."""
    _, near = cKDTree(corners.mean(axis=1)).query(points, 24)
    first, second, third = np.moveaxis(corners[near], 2, 0)
    normal = np.cross(second - first, third - first)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    axes = np.stack([second - first, third - first, normal], axis=-1)
    u, v, height = np.linalg.solve(axes, (points[:, None] - first)[..., None])[..., 0].T
    return np.where((u > -1e-3) & (v > -1e-3) & (u + v < 1.001), abs(height), np.inf).min(axis=0)


def test_droplets_stay_on_a_face_that_talks_and_turns(skin):
    complexion, checked = Complexion(skin), 0
    for frame in range(1, 301):
        waves = np.sin(frame * np.array([0.031, 0.047, 0.023, 0.4, 0.05]))
        morphs = {"jawOpen": 0.5 + 0.5 * waves[3], "happy": abs(waves[4])}
        complexion.step(1 / 30, turned("xyz", 40 * waves[:3]), Feeling(tears=1, sweat=1), morphs)
        if frame % 30 == 0:
            drops = complexion.state().drops
            lying = drops["place"][drops["hanging"] < 1]
            places = skin.places + sum(own * skin.morphs[n][:, :3] for n, own in morphs.items())
            assert distances(lying, places[skin.triangles]).max() < 1e-6
            assert len(lying) <= MOST_DROPLETS
            checked += len(lying)
    assert checked > 500


@pytest.mark.parametrize("angles", [(0, 0), (0, 30), (25, -30), (-30, 0)])
def test_every_piece_of_a_tears_trail_goes_downhill(skin, angles):
    head = turned("xz", angles)
    *_, last = states(skin, CRYING, 3, head)
    trail = last.streaks[last.streaks["radius"] > 0.0012]  # not the lids' brims
    drops = (trail["start"] - trail["end"]) @ head[1, :3]
    assert drops.min() > -1e-5
    assert drops.sum() > 0.1


def test_tears_leave_both_lower_lids_and_fall_from_the_chin(skin):
    seen = [own.drops for own in states(skin, CRYING, 9)]
    first = next(own for own in seen if len(own) == 2)["place"]
    assert first[:, 0] == pytest.approx([EYE[0], -EYE[0]], abs=0.008)
    assert first[:, 1] == pytest.approx([-0.008] * 2, abs=0.005)
    leaving = np.vstack(
        [own["place"][(own["hanging"] > 0.9) & (own["hanging"] < 1)] for own in seen]
    )
    assert len(leaving) >= 2
    assert np.linalg.norm(leaving - CHIN, axis=1).max() < 0.035


def test_a_tear_is_on_each_cheek_two_seconds_into_sadness(skin):
    complexion, mood = Complexion(skin), Mood()
    mood.feel("sad")
    for _ in range(60):
        complexion.step(1 / 30, UPRIGHT, feeling := mood.step(1 / 30), feeling.expressions)
    x, y, _ = complexion.state().drops["place"].T
    assert set(np.sign(x[(y < -0.015) & (y > MOUTH[1])])) == {-1, 1}


def test_sweat_forms_on_the_brow_the_temples_and_the_upper_lip(skin):
    *_, last = states(skin, SWEATING, 4)
    x, y, _ = last.drops["place"].T
    brow, temples = (abs(x) < 0.05) & (y > 0.015), (abs(x) > 0.05) & (y > -0.005)
    lip = (abs(x) < 0.03) & (y > MOUTH[1]) & (y < MOUTH[1] + 0.025)
    assert min(brow.sum(), temples.sum(), lip.sum()) > 0
    assert (brow | temples | lip).mean() > 0.9


def test_tears_are_much_the_same_from_24_to_120_frames_a_second(skin):
    ends = [list(states(skin, CRYING, 2.5, rate=rate))[-1].drops for rate in (24, 30, 60, 120)]
    for drops in ends[:-1]:
        assert drops["place"][:2] == pytest.approx(ends[-1]["place"][:2], abs=0.003)
        assert drops["radius"][:2] == pytest.approx(ends[-1]["radius"][:2], rel=0.02)


def test_the_seed_decides_the_sweat(skin):
    one, same, other = (list(states(skin, SWEATING, 1, seed=n))[-1].drops for n in (1, 1, 2))
    assert one.tobytes() == same.tobytes() != other.tobytes()


def test_a_face_dries_completely(skin):
    complexion = Complexion(skin)
    for feeling, seconds in ((Feeling(tears=1, sweat=1), 10), (CALM, 70)):
        for _ in range(4 * seconds):
            complexion.step(0.25, UPRIGHT, feeling, {})
        state = complexion.state()
        assert bool(len(state.drops)) == bool(len(state.streaks)) == (feeling is not CALM)
