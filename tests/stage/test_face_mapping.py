"""Our morphs on other people's face rigs."""

import pytest

from motiondb.errors import MotiondbError
from motiondb.stage.face.mapping import MorphMap
from motiondb.stage.face.names import MORPHS, VISEME_MORPHS

PAIRS = (
    "eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide mouthSmile mouthFrown "
    "mouthDimple mouthStretch mouthPress mouthLowerDown mouthUpperUp browDown browOuterUp "
    "cheekSquint noseSneer jaw mouth"
)
SINGLES = (
    "jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower mouthRollUpper "
    "mouthShrugLower mouthShrugUpper browInnerUp cheekPuff tongueOut"
)
ARKIT = [name + side for name in PAIRS.split() for side in ("Left", "Right")] + SINGLES.split()


def lacking(morph_map):
    return tuple(name for name in MORPHS if not morph_map.translated({name: 1}))


def test_our_own_names_map_to_themselves():
    own = MorphMap(MORPHS)
    assert [own.translated({name: 0.5}) for name in MORPHS] == [{name: 0.5} for name in MORPHS]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("viseme_PP", "vrc.v_pp"),
        ("viseme_I", "viseme_ih"),
        ("viseme_O", "VISEME-OH"),
        ("viseme_U", "visemeU"),
        ("viseme_aa", "Face.M_F00_000_00_Fcl_MTH_A"),
        ("viseme_aa", "あ"),
        ("viseme_E", "mouth_e"),
        ("viseme_FF", "V_Dental_Lip"),
        ("viseme_PP", "B_M_P"),
        ("happy", "Fcl_ALL_Joy"),
        ("happy", "Smile.001"),
        ("sad", "Sad"),
        ("afraid", "Expr_FEAR"),
        ("jawOpen", "blendShape1.jaw_open"),
        ("eyeBlinkLeft", "Eye_Blink_L"),
        ("eyeBlinkRight", "Blink.R"),
        ("eyeBlinkRight", "EYEBLINKRIGHT"),
        ("eyeLookInLeft", "Eye_L_Look_R"),
    ],
)
def test_a_name_is_known_whatever_its_case_prefix_and_separators(ours, theirs):
    assert MorphMap(["Fat", theirs]).translated({ours: 0.5}) == {theirs: 0.5}


def test_a_name_that_only_ends_like_ours_is_passed_over():
    names = ["Fcl_BRW_Angry", "Corrective_A", "Cheek_Puff_R", "unhappy", "Brow_Sad", "", "口"]
    assert lacking(MorphMap(names)) == MORPHS


def test_arkit_shapes_make_every_morph_and_no_two_visemes_alike():
    own = MorphMap(ARKIT)
    assert (len(ARKIT), lacking(own)) == (52, ())
    assert len({str(own.translated({name: 1})) for name in VISEME_MORPHS}) == 14
    assert own.translated({"viseme_U": 0.5, "jawOpen": 0.5}) == pytest.approx(
        {"mouthPucker": 0.4, "mouthFunnel": 0.15, "jawOpen": 0.54}
    )
    assert own.translated({"viseme_aa": 1, "jawOpen": 1})["jawOpen"] == 1


def test_a_shape_for_both_eyes_takes_their_mean():
    own = MorphMap(["blink", "lookLeft", "lookRight"])
    weights = {"eyeBlinkLeft": 1, "eyeLookOutLeft": 0.25, "eyeLookInRight": 0.75}
    assert own.translated(weights) == {"blink": 0.5, "lookLeft": 0.5}


def test_a_rig_with_only_vowels_or_a_jaw_still_speaks():
    assert MorphMap(list("AIUEO")).translated({"viseme_SS": 1, "viseme_PP": 1}) == {"I": 0.6}
    own = MorphMap(["Gape"], {"jawOpen": "Gape"})
    assert own.translated({"viseme_aa": 1}) == {"Gape": 0.7}
    assert set(lacking(own)) & set(VISEME_MORPHS) == {"viseme_PP", "viseme_FF"}


def test_what_is_given_overrules_a_guess():
    own = MorphMap(["Angry", "Sad"], {"angry": "Sad", "shy": "Sad"})
    assert own.translated({"angry": 0.25, "shy": 0.5}) == {"Sad": 0.75}


@pytest.mark.parametrize(
    ("given", "remedy"), [({"hapy": "Grin"}, "'happy'"), ({"happy": "Grim"}, "'Grin'")]
)
def test_a_misspelt_name_is_refused_with_the_nearest(given, remedy):
    with pytest.raises(MotiondbError, match=f"Did you mean {remedy}"):
        MorphMap(["Grin"], given)
