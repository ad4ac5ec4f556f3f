"""Files of many shapes, against a plain reference, before and after a round trip."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import motiondb
from motiondb.motion.skeleton import CHANNELS

pytestmark = pytest.mark.filterwarnings("error")

MOVES, TURNS = CHANNELS[:3], CHANNELS[3:6]
PLAIN = [(-1, MOVES + TURNS), (0, TURNS[::-1]), (1, TURNS), (0, TURNS)]


def sample(joints=PLAIN, frames=12, names=None, bone=1.0, tips=True, frame_time="0.04"):
    """BVH text for (parent, channels) in file order, with its rotations and translations."""
    rng = np.random.default_rng(0)
    offsets = (bone * rng.uniform(-1, 1, (len(joints), 3))).round(4)
    rotations, translations = np.empty((frames, len(joints), 4)), np.tile(offsets, (frames, 1, 1))
    lines, columns = ["HIERARCHY"], []

    def describe(joint):
        parent, channels = joints[joint]
        lines.append(f"{'ROOT' if parent < 0 else 'JOINT'} {names[joint] if names else joint}")
        lines.extend(["{", "OFFSET {:.4f} {:.4f} {:.4f}".format(*offsets[joint])])
        lines.append(" ".join(["CHANNELS", str(len(channels)), *channels]))
        turn = Rotation.identity(frames)
        for label in channels:
            columns.append(values := rng.uniform(-170, 170, frames).round(4))
            if label in TURNS:
                turn *= Rotation.from_euler(label[0], values[:, None], degrees=True)
            elif label in MOVES:
                translations[:, joint, MOVES.index(label)] = values
        rotations[:, joint] = turn.as_quat()
        for child in (children := [j for j, (above, _) in enumerate(joints) if above == joint]):
            describe(child)
        lines.extend(["End Site", "{", "OFFSET 0 0.5 0", "}"] * (tips and not children) + ["}"])

    for root in (joint for joint, (parent, _) in enumerate(joints) if parent < 0):
        describe(root)
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {frame_time}"]
    lines += [" ".join(f"{value:.4f}" for value in row) for row in zip(*columns, strict=True)]
    return "\n".join(lines) + "\n", rotations, translations


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bvh")


def load(folder, text, name="in.bvh", up="y", units="m"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return motiondb.load(folder / name, units=units, up=up)


def rewritten(folder, motion):
    motiondb.save(motion, folder / "out.bvh")
    space = motion.skeleton.space
    return motiondb.load(folder / "out.bvh", units=space.metres, up=space.up)


def assert_poses(motion, rotations, translations):
    signs = np.sign((motion.rotations * rotations).sum(axis=-1, keepdims=True))
    np.testing.assert_allclose(motion.rotations * signs, rotations, rtol=0, atol=1e-7)
    np.testing.assert_allclose(motion.translations, translations, rtol=0, atol=2e-6)


def assert_round_trip(folder, text, rotations, translations, name="in.bvh"):
    motion = load(folder, text, name)
    again = rewritten(folder, motion)
    assert_poses(motion, rotations, translations)
    assert_poses(again, rotations, translations)
    assert again.skeleton.same_joints(motion.skeleton)
    assert again.skeleton.end_sites == motion.skeleton.end_sites
    bones = motion.skeleton.parents >= 0
    np.testing.assert_array_equal(again.skeleton.offsets[bones], motion.skeleton.offsets[bones])
    assert again.fps == motion.fps == 25
    return motion, again


def chains(channels):
    lists = st.lists(channels.map(tuple), min_size=1, max_size=6).filter(any)
    return lists.map(lambda each: list(enumerate(each, -1)))


@given(chains(st.lists(st.sampled_from(MOVES + TURNS), unique=True)))
def test_any_choice_and_order_of_channels_is_read_and_kept(folder, joints):
    _, again = assert_round_trip(folder, *sample(joints))
    assert list(again.skeleton.channels) == [channels for _, channels in joints]


@given(chains(st.lists(st.sampled_from(CHANNELS), max_size=9)))
def test_repeated_axes_and_scale_channels_keep_their_poses(folder, joints):
    assert_round_trip(folder, *sample(joints))


SHAPES = {
    "rotations before positions": {"joints": [(-1, TURNS + MOVES), (0, TURNS)]},
    "positions on every joint": {"joints": [(parent, MOVES + TURNS) for parent in range(-1, 3)]},
    "no, one and two channels": {"joints": [(-1, ()), (0, TURNS[1:2]), (1, TURNS[::-2])]},
    "only scales": {"joints": [(-1, CHANNELS[6:])]},
    "several roots": {"joints": [*PLAIN, (-1, MOVES + TURNS), (4, TURNS)]},
    "zero-length bones": {"bone": 0},
    "no end sites": {"tips": False},
    "one frame": {"frames": 1},
    "more frames than a written block": {"frames": 1200},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_unusual_skeleton_survives_a_round_trip(folder, shape):
    assert_round_trip(folder, *sample(**SHAPES[shape]))


@pytest.mark.parametrize(
    "names",
    [
        ("Left Upper Arm", "rig:Hips", "Épaule", "腰"),
        ("Bone", "Bone", "bone", "Bone"),
        ("Root", "End", "MOTION", "Offset 1"),
        ("Frames: 3", "Frame Time", "frametime", "Joint"),
    ],
)
def test_names_are_kept_as_they_are(folder, names):
    assert assert_round_trip(folder, *sample(names=names))[0].skeleton.names == names


def decimals(spell):
    return lambda text: re.sub(r"-?\d+\.\d+", lambda found: spell(float(found[0])), text)


SPELLINGS = {
    "lower case": str.lower,
    "upper case": str.upper,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: text.replace("\n", " \n\t\n"),
    "no last line end": str.rstrip,
    "tabs": lambda text: text.replace(" ", "\t"),
    "braces on the name's line": lambda text: text.replace("\n{", " {"),
    "offsets with six numbers": lambda text: re.sub("(OFFSET.*)", r"\1 0 0 90", text),
    "exponents": decimals("{:.8E}".format),
    "plus signs": decimals("{:+}".format),
    "many decimals": decimals("{:.22f}".format),
    "decimal commas": lambda text: text.replace(".", ","),
    "a comment": lambda text: "# Frame Time: as captured\n" + text,
    "a DOS end mark": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_spelling_of_a_file_changes_nothing(folder, spelling):
    text, *poses = sample()
    assert_round_trip(folder, SPELLINGS[spelling](text), *poses)


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_give_the_same_names(folder, encoding):
    text, *poses = sample(names=(names := ("Hüfte", "Épaule", "Cou", "Tête")))
    assert assert_round_trip(folder, text.encode(encoding), *poses)[0].skeleton.names == names


def test_the_extension_may_be_upper_case(folder):
    assert_round_trip(folder, *sample(), name="LOUD.BVH")


@pytest.mark.parametrize(
    ("written", "fps"),
    [
        ("0.033333", 30),
        ("0.0333", 30),
        ("0.033367", 30000 / 1001),
        ("0.041708", 24000 / 1001),
        ("0.016683", 60000 / 1001),
        ("0.016666", 60),
        (".0083333", 120),
        ("0.008000", 125),
        ("0.08", 12.5),
    ],
)
def test_a_rounded_frame_time_means_its_exact_rate(folder, written, fps):
    motion = load(folder, sample(frame_time=written)[0])
    assert motion.fps == rewritten(folder, motion).fps == fps


def test_a_file_is_written_in_its_own_units_and_axes(folder):
    text, *poses = sample()
    motiondb.save(load(folder, text, units="cm", up="z"), folder / "out.bvh")
    assert_poses(motiondb.load(folder / "out.bvh", units="m", up="y"), *poses)


def test_files_with_one_hierarchy_keep_their_own_frames_rate_and_units(folder):
    first, (text, rotations, translations) = load(folder, sample()[0]), sample(frames=3)
    second = load(folder, text.replace("Time: 0.04", "Time: 0.02"), units="cm")
    assert_poses(second, rotations, translations / 100)
    assert_poses(first, *sample()[1:])
    assert (first.fps, second.fps) == (25, 50)


def test_a_joint_gains_the_channels_that_its_motion_needs(folder):
    stiff = load(folder, sample([(-1, TURNS[:1]), (0, ())])[0])
    _, *poses = sample([(-1, MOVES + TURNS), (0, MOVES + TURNS)])
    assert_poses(rewritten(folder, motiondb.Motion(stiff.skeleton, *poses, 25)), *poses)


def test_written_angles_are_continuous_through_gimbal_lock_and_full_turns(folder):
    degrees = np.arange(7000)[:, None] * [0.25, 0.5, -0.125]
    turns = Rotation.from_euler("XYZ", degrees, degrees=True).as_quat()[:, None]
    skeleton = load(folder, sample([(-1, TURNS)], bone=0)[0]).skeleton
    rewritten(folder, motiondb.Motion(skeleton, turns, np.zeros((len(turns), 1, 3)), 25))
    rows = (folder / "out.bvh").read_text().splitlines()[-len(turns) :]
    np.testing.assert_allclose(np.loadtxt(rows), degrees, atol=0.5)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("field", ["rotations", "translations"])
@pytest.mark.parametrize("joint", [0, 1])
def test_numbers_that_are_not_finite_are_refused_and_the_old_file_kept(folder, field, value, joint):
    text = sample([(-1, MOVES + TURNS), (0, ())])[0]
    motion = load(folder, text)
    spoilt = getattr(motion, field).copy()
    spoilt[5, joint, 1] = value
    with pytest.raises(motiondb.MotiondbError, match="not finite"):
        motiondb.save(replace(motion, **{field: spoilt}), folder / "in.bvh")
    assert (folder / "in.bvh").read_text() == text
