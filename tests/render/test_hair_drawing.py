from dataclasses import replace

import numpy as np
import pytest

from motiondb.formats.model import Material, Model, Surface, rigid
from motiondb.render.gl.renderer import Renderer
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.camera import Camera
from motiondb.stage.face.head import head_surfaces
from motiondb.stage.figures import Figure
from motiondb.stage.hair import scalp
from motiondb.stage.hair.physics import Hairdo
from motiondb.stage.hair.styles import STYLES, Hair
from motiondb.stage.person.looks import Looks

SIDE = 200
HEAD = np.column_stack([np.eye(3), [0, 1.6, 0]])


@pytest.fixture(scope="module")
def renderer(opengl):
    with Renderer((SIDE, SIDE)) as own:
        yield own


@pytest.fixture(scope="module")
def bald():
    """A head that is pure green, which no hair here is."""
    skin = head_surfaces(Looks(), 1)[0]
    green = Material((0, 1, 0, 1), unlit=True)
    surface = Surface(green, skin.triangles, skin.places, skin.normals, *rigid(len(skin.places)))
    model = Model((surface,), np.zeros(1, int), np.eye(3, 4)[None])
    return Figure(model, HEAD[None, None], np.ones((1, 4)))


def seen(renderer, figure, hair, yaw, pitch, places):
    """The picture, and its colours at `places` of head space."""
    camera = Camera.aimed((0, 0, 0), yaw, pitch, 0.2, 1.5)
    camera = replace(camera, place=HEAD[:, 3] + scalp.CENTRE + 1.5 * camera.axes[2])
    figure = replace(figure, hair=Hairdo(hair).strands(HEAD))
    picture = renderer.draw([([figure], camera)], Setting(studio_lighting(yaw)))[..., :3]
    x, y = (camera.project(places + HEAD[:, 3], 1)[:, :2] * SIDE).astype(int).T
    return picture[y, x].astype(int)


def patch(radians, rises):
    return scalp.skin().at(
        scalp.way_of(np.linspace(*radians, 40)[:, None], np.linspace(*rises, 40)).reshape(-1, 3)
    )


@pytest.mark.parametrize("style", STYLES)
def test_hair_hides_the_scalp_and_the_head_hides_the_hair_behind_it(renderer, bald, style):
    hair = Hair(style=style, strands=70)
    back = seen(renderer, bald, hair, 0, 0.7, patch((2.1, 4.2), (0, 1.4)))
    assert (back[:, 1] - back[:, 0]).max() < 40
    brow = seen(renderer, bald, hair, np.pi, 0, patch((-0.25, 0.25), (0.2, 0.35)))
    assert (brow[:, 1] - brow[:, 0]).min() > 200


def test_black_hair_has_a_white_highlight_and_red_hair_is_red(renderer, bald):
    def colours(colour):
        hair = Hair(colour=colour, strands=70)
        return seen(renderer, bald, hair, 0, 0.2, patch((2.3, 4), (-0.3, 1.2)))

    black, red = colours("#000000"), colours("#a02010")
    assert np.percentile(black.min(axis=1), 99) > np.percentile(black.max(axis=1), 20) + 35
    assert np.median(red[:, 0] - red[:, 2]) > 60
