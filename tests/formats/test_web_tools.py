"""The Khronos validator and three.js judge what we write, and how we read what others wrote."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import motiondb
from formats.foreign_gltf import hero, oddities
from formats.odd_motions import KINDS
from formats.web_tools import judged, require_web_tools
from motiondb.formats.export import Export
from motiondb.formats.gltf.writer import glb_bytes
from motiondb.formats.motion_files import open_character
from motiondb.motion.motion import in_source_space
from motiondb.motion.rig import Rig

pytestmark = pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")

METRES = 1e-4
MODES = ("keep", "bake", "remove")
# Each kind of skeleton as it is, and the kinds that root motion treats differently.
ROOTED = ("a walk", "z up", "below a root", "one frame", "one joint", "several roots")
MANNEQUINS = [(kind, mode) for kind in KINDS for mode in MODES if mode == "keep" or kind in ROOTED]
HEROES = {
    "plain": {},
    "loose feet": {"loose_feet": True},
    "matrices": {"matrices": True},
    "mirrored": {"mirrored": True},
}
REAL = ("CesiumMan", "RobotExpressive")
# three.js reads one root, and finds a joint by the first word of its name.
BVHS = [
    (kind, mode)
    for kind, mode in MANNEQUINS
    if kind not in ("several roots", "odd names", "one name for all")
    and (kind, mode) != ("one joint", "bake")  # with no pelvis known, its offset counts as a bone
]


@dataclass
class Case:
    """A file, and for each of its clips some times and where we put the joints then."""

    file: Path
    times: list = field(default_factory=list)
    places: list = field(default_factory=list)
    metres: float = 1.0
    replacing: list = field(default_factory=list)
    seen: dict = field(default_factory=dict)

    def expecting(self, motion, start=0.0, most=9):
        frames = np.unique(np.linspace(0, len(motion) - 1, most).astype(int))
        self.times.append((start + frames / motion.fps).tolist())
        self.places.append(motion.world_positions[frames])
        return self

    def gap(self):
        """The furthest that three.js puts a joint from where we do, in metres."""
        assert not self.seen["complaints"]
        joints = slice(None) if self.file.suffix == ".bvh" else opened(self.file).joints
        theirs = [np.array(clip["nodes"])[:, joints] for clip in self.seen["clips"]]
        gaps = np.concatenate(theirs) - np.concatenate(self.places)
        return np.linalg.norm(gaps, axis=-1).max() * self.metres

    def faults(self):
        return Counter(fault["code"] for fault in self.seen["faults"])

    def vertices(self):
        return np.concatenate([clip["vertices"] for clip in self.seen["clips"]])


@cache
def opened(file):
    return open_character(file.read_bytes(), file)


def as_bvh(motion, file, **options):
    motiondb.save(motion, file, **options)
    motion = Export(**options).prepared(motion)
    return Case(file, metres=motion.skeleton.space.metres).expecting(in_source_space(motion))


def placed_bones(skeleton):
    """The joints below the pelvis that have position channels, which three.js reads wrongly."""
    placed = [joint for joint, own in enumerate(skeleton.channels) if "Xposition" in own]
    return placed if placed and placed[-1] > skeleton.pelvis else []


def as_glb(motions, file, **options):
    export, case = Export(**options), Case(file)
    clips = {f"clip {number}": export.prepared(one) for number, one in enumerate(motions)}
    export.write(clips, file)
    for motion in clips.values():
        case.expecting(export.body.character.in_file_space(motion) if export.body else motion)
    return case


def as_read(file, most=9):
    character, case = opened(file), Case(file)
    document = character.document
    for name, clip in character.clips.items():
        start = min(
            document.item("accessors", s["input"])["min"][0] for s in clip.samplers.values()
        )
        case.expecting(character.read(name, Rig(metres=1.0, up="y"), None)[0], start, most)
    return case


def character_cases(name, source, walk, folder):
    """The character as it came, with its own clips written back, and with ours."""
    cases = {(name, "source"): (own := as_read(source))}
    if clips := (character := opened(source)).clips:
        again = {clip: character.read(clip, Rig(), None)[0] for clip in clips}
        (file := folder / f"{name} again.glb").write_bytes(glb_bytes(character, again))
        cases[name, "again"] = Case(file, [[t - s[0] for t in s] for s in own.times], own.places)
    for mode in MODES:
        file = folder / f"{name} {mode}.glb"
        cases[name, mode] = as_glb([walk, walk[9:30]], file, skeleton=source, root_motion=mode)
    return cases


@pytest.fixture(scope="module")
def judge(needs):
    require_web_tools(needs)

    def run(cases):
        jobs = [
            {"file": str(case.file), "times": case.times, "replacing": case.replacing}
            for case in cases.values()
        ]
        for case, seen in zip(cases.values(), judged(jobs), strict=True):
            case.seen = seen
        return cases

    return run


@pytest.fixture(scope="module")
def walk(clips):
    return clips["run_corner_right"].motion[60:150]


@pytest.fixture(scope="module")
def made(judge, walk, tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("made"), {}
    for kind, mode in MANNEQUINS:
        stem, motion = folder / f"{kind} {mode}", KINDS[kind](walk)
        cases["glb", kind, mode] = as_glb([motion], stem.with_suffix(".glb"), root_motion=mode)
        if (kind, mode) in BVHS:
            cases["bvh", kind, mode] = as_bvh(motion, stem.with_suffix(".bvh"), root_motion=mode)
    cases["clips"] = as_glb([walk, walk[5:6], walk[::2]], folder / "clips.glb")
    long = replace(KINDS["one joint"](walk).at(np.arange(7200) % 12), fps=120)
    cases["long bvh"] = as_bvh(long, folder / "long.bvh")
    for name, file in oddities().items():
        cases["foreign", name] = as_read(file.write(folder / f"{name}.glb"), most=200)
    for name, options in HEROES.items():
        source = hero(walk[:20], **options).write(folder / f"{name}.glb")
        cases |= character_cases(name, source, walk, folder)
    for mode in MODES:
        file, source = folder / f"into ours {mode}.glb", cases["glb", "z up", "keep"].file
        cases["into ours", mode] = as_glb([walk], file, skeleton=source, root_motion=mode)
    for name in ("beside", "embedded"):
        source = hero(walk[:2]).write_text(folder / f"{name}.gltf", embedded=name == "embedded")
        (out := folder / name).mkdir()
        cases[name, "source"] = Case(source)
        cases[name, "keep"] = as_glb([walk], out / "hero.glb", skeleton=source)
    return judge(cases)


@pytest.fixture(scope="module")
def real(judge, walk, scene, tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("real"), {}
    for name in REAL:
        cases |= character_cases(name, scene / f"{name}.glb", walk, folder)
    cases["bvh"] = as_bvh(motiondb.load(scene / "CesiumMan.glb"), folder / "CesiumMan.bvh")
    return judge(cases)


@pytest.fixture(scope="module")
def dialects(judge, mocap, tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("dialects"), {}
    for file in [*sorted(mocap.glob("dialects/*.bvh")), *sorted(mocap.glob("bandai/*.bvh"))[:1]]:
        motion = motiondb.load(file)
        case = as_bvh(motion, folder / file.name)
        cases[file.name] = replace(case, replacing=placed_bones(motion.skeleton))
        cases[f"{file.stem}.glb"] = as_glb([motion], folder / f"{file.stem}.glb")
    return judge(cases)


@pytest.fixture
def characters(request, name):
    return request.getfixturevalue("real" if name in REAL else "made")


def furthest_from_a_joint(vertices, nodes):
    gaps = np.array(vertices)[..., None, :] - np.array(nodes)[..., None, :, :]
    return np.linalg.norm(gaps, axis=-1).min(axis=-1).max()


def assert_sound_mannequin(case, *, stretching=False):
    assert case.seen["faults"] == []
    assert case.gap() < METRES
    rest = case.seen["rest"]
    np.testing.assert_allclose(rest["vertices"], rest["stored"], rtol=0, atol=1e-5)
    if not stretching:
        assert_skin_follows(case)


def assert_skin_follows(case):
    rest = case.seen["rest"]
    reach = furthest_from_a_joint(rest["vertices"], rest["nodes"])
    for clip in case.seen["clips"]:
        assert furthest_from_a_joint(clip["vertices"], clip["nodes"]) < 1.5 * reach


@pytest.mark.parametrize(("kind", "mode"), MANNEQUINS)
def test_a_mannequin_is_valid_and_plays_as_we_do(made, kind, mode):
    # With no roles, nothing tells the way from a root bone to the body from a limb.
    stretching = mode == "bake" and kind in ("one joint", "several roots")
    assert_sound_mannequin(made["glb", kind, mode], stretching=stretching)


@pytest.mark.parametrize("mode", MODES)
def test_a_mannequin_serves_as_a_character_in_turn(made, mode):
    assert_sound_mannequin(made["into ours", mode])


def test_each_of_several_clips_keeps_its_name_and_length(made):
    assert_sound_mannequin(made["clips"])
    seconds = {clip["name"]: clip["seconds"] for clip in made["clips"].seen["clips"]}
    assert seconds == pytest.approx({"clip 0": 89 / 60, "clip 1": 0, "clip 2": 44 / 30})


@pytest.mark.parametrize(("kind", "mode"), BVHS)
def test_three_plays_our_bvh_as_we_do(made, kind, mode):
    assert made["bvh", kind, mode].gap() < METRES


def test_three_plays_the_bvh_of_a_real_glb_as_we_do(real):
    assert real["bvh"].gap() < METRES


def test_the_frame_time_does_not_drift_over_a_minute(made):
    assert made["long bvh"].seen["clips"][0]["seconds"] == pytest.approx(7199 / 120, abs=4e-6)


def test_every_dialect_plays_as_we_do_in_bvh_but_for_bones_with_position_channels(dialects):
    gaps = {name: case.gap() for name, case in dialects.items() if name.endswith(".bvh")}
    assert sum(not dialects[name].replacing for name in gaps) > len(gaps) / 2
    assert {name: gap for name, gap in gaps.items() if not gap < METRES} == {}


def test_every_dialect_gives_a_sound_mannequin(dialects):
    for case in (case for name, case in dialects.items() if name.endswith(".glb")):
        assert_sound_mannequin(case)


# The format allows no stride in a clip, and three.js cannot read one.
@pytest.mark.parametrize("name", sorted(oddities().keys() - {"strided"}))
def test_we_read_a_foreign_clip_as_three_does(made, name):
    # three.js does not bring a rotation back to unit length, which shows with only 8 bits.
    assert made["foreign", name].gap() < (1 / 127 if name.endswith("1 rotations") else METRES)


@pytest.mark.parametrize("name", ["plain", "loose feet", "mirrored", *REAL])
def test_a_characters_own_clips_are_read_and_written_back_with_the_same_skin(characters, name):
    source, again = characters[name, "source"], characters[name, "again"]
    assert source.gap() < METRES
    assert again.gap() < METRES
    assert not again.faults() - source.faults()
    np.testing.assert_allclose(again.vertices(), source.vertices(), rtol=0, atol=METRES)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", [*HEROES, *REAL])
def test_a_character_stays_valid_and_plays_our_clips(characters, name, mode):
    source, case = characters[name, "source"], characters[name, mode]
    assert not case.faults() - source.faults()
    assert name in REAL or case.seen["faults"] == []
    assert case.gap() < METRES
    rests = (one.seen["rest"]["vertices"] for one in (case, source))
    np.testing.assert_allclose(*rests, rtol=0, atol=1e-6)
    assert_skin_follows(case)


@pytest.mark.parametrize("name", ["beside", "embedded"])
def test_a_gltf_in_several_parts_becomes_one_valid_glb(made, name):
    assert made[name, "source"].seen["faults"] == made[name, "keep"].seen["faults"] == []
    assert made[name, "keep"].gap() < METRES
