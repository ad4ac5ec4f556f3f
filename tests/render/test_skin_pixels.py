"""What flushes and water do to the pixels of a close-up."""

from dataclasses import replace

import numpy as np
import pytest

from motiondb.formats.model import composed, transforms
from motiondb.render.gl.renderer import Renderer
from motiondb.render.lighting import Light, Lighting
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.camera import Camera
from motiondb.stage.face.landmarks import CHEEK, CHIN, NECK_BASE
from motiondb.stage.figures import Figure
from motiondb.stage.person.building import person_of
from motiondb.stage.person.looks import Looks
from motiondb.stage.skin.emotions import Mood
from motiondb.stage.skin.state import DROP, STREAK, SkinState
from motiondb.stage.skin.terrain import Terrain

SIDE = 320


class Sitter:
    def __init__(self, renderer, motion):
        person = person_of(motion, Looks(top="#2050c0"))
        joints = transforms(motion.world_rotations[0], motion.world_positions[0])
        self.renderer, self.model = renderer, person.model
        self.figure = Figure(person.model, joints[None], np.ones((1, 4)))
        self.head = composed(joints[person.head], person.head_matrix)
        self.yaw = np.arctan2(-self.head[0, 2], -self.head[2, 2])
        self.camera = Camera.aimed(self.head @ [0, -0.08, 1, 1], self.yaw, 0, 0.4, 1)
        self.plain = self.drawn(SkinState())

    def drawn(self, skin, lighting=None):
        moment = [replace(self.figure, skin=skin)], self.camera
        setting = Setting(lighting or studio_lighting(self.yaw))
        return self.renderer.draw([moment], setting)[..., :3].astype(int)

    def pixel(self, place):
        across, down, _ = self.camera.project(self.head @ np.append(place, 1), 1)
        return int(down * SIDE), int(across * SIDE)

    def on_skin(self, x, y):
        terrain = Terrain(self.model.surfaces[0])
        return terrain.place(terrain.from_ahead(x, np.array([y]))[0])

    def changed(self, skin):
        """The rows and columns of the pixels that differ from a calm face's."""
        return np.argwhere(abs(self.drawn(skin) - self.plain).max(axis=-1) > 1)


@pytest.fixture(scope="module")
def sitter(opengl, clips):
    with Renderer((SIDE, SIDE)) as renderer:
        yield Sitter(renderer, clips["idle"].motion)


def felt(emotion, seconds):
    (mood := Mood()).feel(emotion)
    feeling = mood.step(seconds)
    return SkinState(feeling.blush, feeling.pallor)


def redness(picture, pixel):
    return picture[pixel][0] / picture[pixel][1]


def test_a_blush_reddens_both_cheeks_and_leaves_the_clothes_alone(sitter):
    blushing, plain = sitter.drawn(felt("embarrassed", 1.5)), sitter.plain
    for side in (1, -1):
        cheek = sitter.pixel(CHEEK * [side, 1, 1])
        assert redness(blushing, cheek) > 1.15 * redness(plain, cheek)
    chin = sitter.pixel(CHIN + np.array([0, 0.015, 0]))
    assert redness(blushing, chin) < 1.05 * redness(plain, chin)
    clothes = plain[..., 2] > 3 * plain[..., 0]
    assert clothes[sitter.pixel(NECK_BASE + np.array([0, -0.02, 0.1]))]
    assert clothes.sum() > 5000
    assert np.percentile(abs(blushing - plain)[clothes], 99.9) == 0  # the collar's edge is mixed


def test_pallor_takes_the_red_out_of_the_cheeks(sitter):
    cheek = sitter.pixel(CHEEK)
    assert redness(sitter.drawn(felt("afraid", 3)), cheek) < 0.9 * redness(sitter.plain, cheek)


def test_a_drop_shows_where_it_lies_and_not_through_the_head(sitter):
    place = sitter.on_skin(-0.035, -0.035)
    drop = np.array([(place, (0, 0, 1), (0, -1, 0), 0.003, 1, 0)], DROP)
    changed = sitter.changed(SkinState(drops=drop))
    assert len(changed) > 8
    assert abs(changed - sitter.pixel(place)).max() <= 4
    drop["place"][:, 2] -= 0.19
    assert not len(sitter.changed(SkinState(drops=drop)))


def test_a_trail_shows_along_its_line_and_fades_as_it_dries(sitter):
    ends = [sitter.on_skin(-0.035, y) for y in (-0.025, -0.035)]
    trail = np.array([(*ends, (0, 0, 1), 0.002, 1)], STREAK)
    changed, (top, bottom) = sitter.changed(SkinState(streaks=trail)), map(sitter.pixel, ends)
    assert changed.min(axis=0) == pytest.approx(top, abs=3)
    assert changed.max(axis=0) == pytest.approx(bottom, abs=3)
    strengths = []
    for trail["wetness"] in (1, 0.3, 0):
        strengths.append(abs(sitter.drawn(SkinState(streaks=trail)) - sitter.plain).sum())
    assert strengths[0] > 2 * strengths[1] > 20 * strengths[2]


def test_light_that_has_scattered_past_the_terminator_is_red(sitter):
    beside = Light(sitter.head[:, 0] / np.linalg.norm(sitter.head[:, 0]), np.full(3, 3.0), 0.05)
    picture = sitter.drawn(SkinState(), Lighting((beside,), np.zeros((9, 3))))
    lit, past = (sitter.pixel(sitter.on_skin(x, 0.06)) for x in (0.035, -0.004))
    assert picture[past][0] > 25
    assert redness(picture, past) > 1.25 * redness(picture, lit)
