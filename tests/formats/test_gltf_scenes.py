"""A performance as one GLB, as the Khronos validator and three.js see it."""

from dataclasses import replace

import numpy as np
import pytest

from formats.odd_motions import jointed
from formats.web_tools import judged, require_web_tools
from motiondb import MotiondbError
from motiondb.formats.gltf.document import read_document
from motiondb.formats.gltf.scenes import Filmed, Played, write_scene
from motiondb.formats.model import Material, Model, Surface, Texture, rigid, transforms
from motiondb.formats.posing import posed
from motiondb.motion import rotations as rot

FPS, FRAMES, CUT, HIDDEN = 30, 12, 5, slice(7, 9)
METRES = 1e-5
RANDOM = np.random.default_rng(4)
CORNERS = RANDOM.normal(0, 0.2, (4, 3))


def tetrahedron(material=None, **fields):
    triangles = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]])
    surface = Surface(material or Material(), triangles, CORNERS, CORNERS, *rigid(4))
    return replace(surface, **fields)


def anywhere(count):
    turns = rot.normalized(RANDOM.normal(size=(count, 4)))
    return transforms(turns, RANDOM.normal(0, 0.3, (count, 3)))


# Two slots are on one joint, one vertex names a slot twice, and a morph moves one vertex alone.
MORPHS = {"smile": RANDOM.normal(0, 0.1, (4, 6)), "blink": np.eye(4, 6) * [0.1, 0, 0, 0, 0, 0]}
FACE = tetrahedron(
    slots=np.array([[0, 1, 2, 2]] * 4), weights=RANDOM.dirichlet([1] * 4, 4), morphs=MORPHS
)
BODY = Model((FACE,), np.array([1, 2, 2]), anywhere(3), {"smile": 0.0, "blink": 0.25})
PICTURE = Texture(RANDOM.integers(0, 256, (2, 2, 4), np.uint8))
PAINTED = Material(textures={"colour": PICTURE, "normal": PICTURE}, glow=(2.0, 0.0, 0.0))
CUP = Model((tetrahedron(PAINTED, uvs=CORNERS[:, :2]),), np.zeros(1, int), anywhere(1))
ANN, BO = jointed([-1, 0, 1], FRAMES), jointed([-1, 0, 0, 2], 6)
SMILE, SHOWN = RANDOM.uniform(0, 1, FRAMES), np.ones(FRAMES, bool)
SHOWN[HIDDEN] = False
GRIP = anywhere(1)[0] * [2, 2, 2, 1]
CAST = [
    Played('Ann & "Co"', BODY, ANN, morphs={"smile": SMILE}),
    Played("Bo", BODY, BO, shown=SHOWN),
    Played("cup", CUP, place=GRIP, parent=(0, 2)),
]
VIEWS = anywhere(FRAMES)
LENS = np.where(np.arange(FRAMES) < CUT, 0.7, 0.3)
LENS[-1] = 0.4
CAMERA = Filmed(VIEWS[..., 3], VIEWS[..., :3].swapaxes(1, 2), LENS, 16 / 9, [CUT])
BEFORE_CUT = CUT - np.array([0.9, 0.5, 0.1])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("scenes") / "show.glb"
    write_scene(file, CAST, CAMERA, FPS, FRAMES)
    return file


@pytest.fixture(scope="module")
def seen(needs, file):
    """The whole scene on each frame and just before the cut, and a still with no camera."""
    require_web_tools(needs)
    write_scene(still := file.with_stem("still"), CAST, None, FPS, 1)
    times = (np.append(np.arange(FRAMES), BEFORE_CUT) / FPS).tolist()
    jobs = ((file, times), (still, [0]))
    return judged([{"file": str(own), "times": [at], "staged": True} for own, at in jobs])


@pytest.fixture(scope="module")
def clip(seen):
    return seen[0]["clips"][0]


def views(clip):
    matrices = np.array([cameras["Camera"]["matrix"] for cameras in clip["cameras"]])
    return matrices.reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]


def assert_among(wanted, places):
    assert np.linalg.norm(wanted[:, None] - np.array(places), axis=-1).min(axis=1).max() < METRES


def joints_of(motion, frame):
    return transforms(motion.world_rotations[frame], motion.world_positions[frame])


def test_a_scene_has_no_error_or_warning_and_is_one_clip(seen, clip):
    assert [(one["faults"], one["complaints"]) for one in seen] == [([], [])] * 2
    assert clip["seconds"] == pytest.approx((FRAMES - 1) / FPS)


def test_joints_and_morphs_put_the_skin_where_we_do(clip):
    for frame in range(FRAMES):
        moves = SMILE[frame] * MORPHS["smile"] + 0.25 * MORPHS["blink"]
        morphed = replace(BODY, surfaces=(replace(FACE, places=CORNERS + moves[:, :3]),))
        assert_among(ANN.world_positions[frame], clip["nodes"][frame])
        assert_among(posed(morphed, joints_of(ANN, frame))[0].places, clip["vertices"][frame])


def test_morphs_keep_their_names_and_each_character_has_its_own_weights(clip):
    for smile, meshes in zip(SMILE, clip["weights"], strict=False):
        ann, bo = meshes.values()
        assert ann == pytest.approx({"smile": smile, "blink": 0.25}, abs=1e-5)
        assert bo == {"smile": 0, "blink": 0.25}


def test_a_short_motion_holds_its_last_pose_and_a_hidden_character_has_no_size(clip):
    sizes = np.ptp(np.array(clip["vertices"])[:FRAMES, -4:], axis=1).max(axis=1)
    assert (sizes > 0).tolist() == SHOWN.tolist()
    assert_among(BO.world_positions[-1], clip["nodes"][FRAMES - 1])


def test_a_prop_goes_with_the_joint_that_holds_it(clip):
    held = posed(CUP, GRIP[None])[0].places
    for frame in range(FRAMES):
        wanted = rot.rotate(ANN.world_rotations[frame, 2], held) + ANN.world_positions[frame, 2]
        assert_among(wanted, clip["vertices"][frame])


def test_the_camera_is_where_we_put_it_on_every_frame(clip):
    np.testing.assert_allclose(views(clip)[:FRAMES], VIEWS, rtol=0, atol=METRES)


def test_the_camera_does_not_travel_across_a_cut(clip):
    np.testing.assert_allclose(views(clip)[FRAMES:], VIEWS[[CUT - 1] * 3], rtol=0, atol=METRES)


def test_each_shot_has_a_camera_with_its_widest_lens_and_times(clip):
    cameras = clip["cameras"][0]
    shots = [[cameras[f"Shot {n}"][key] for key in ("fov", "start", "stop")] for n in (1, 2)]
    wanted = [[np.degrees(0.7), 0, CUT / FPS], [np.degrees(0.4), CUT / FPS, FRAMES / FPS]]
    np.testing.assert_allclose(shots, wanted)
    assert cameras["Shot 2"]["matrix"] == cameras["Camera"]["matrix"]


def test_the_lens_is_animated_for_a_viewer_that_can_follow_it(file):
    document = read_document(file.read_bytes(), file)
    (clip,) = document.all("animations")
    (channel,) = (one for one in clip["channels"] if one["target"]["path"] == "pointer")
    keys = (
        document.array(clip["samplers"][channel["sampler"]][end], "SCALAR")[:, 0]
        for end in ("input", "output")
    )
    np.testing.assert_allclose(np.interp(np.arange(FRAMES) / FPS, *keys), LENS, atol=1e-6)


def test_a_morph_is_not_stored_where_it_has_faded_out(tmp_path):
    fading = np.outer([1, 0.01, 1e-4, 1e-6], [0.02, 0, 0, 0, 0, 0])
    body = replace(BODY, surfaces=(replace(FACE, morphs={"smile": fading}),))
    write_scene(file := tmp_path / "show.glb", [Played("Ann", body, ANN)], None, FPS, 1)
    document = read_document(file.read_bytes(), file)
    (target,) = document.item("meshes", 0)["primitives"][0]["targets"]
    assert document.item("accessors", target["POSITION"])["sparse"]["count"] == 2
    assert document.array(target["POSITION"], "VEC3")[:, 0] == pytest.approx([0.02, 2e-4, 0, 0])


def test_a_scene_with_no_frames_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(MotiondbError, match="no frames"):
        write_scene(tmp_path / "show.glb", CAST, None, FPS, 0)
    assert not list(tmp_path.iterdir())
