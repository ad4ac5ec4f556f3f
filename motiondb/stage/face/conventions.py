"""What other face rigs call our morphs, or make them of.

A recipe is names with `+` between them, each with a weight after `*` if that is not 1. A name that
ends in `~` is a pair, left and right. Each morph's recipes are in order of preference.
"""

from __future__ import annotations

# Meta, VRChat, Character Creator, VRoid, VRM and plain words, and then mixes of ARKit's shapes.
VISEMES = {
    "PP": (
        "PP, V_Explosive, B_M_P, MBP, Fcl_MTH_Close, "
        "mouthPress~*.6+mouthRollLower*.3+mouthRollUpper*.3"
    ),
    "FF": "FF, V_Dental_Lip, F_V, mouthRollLower*.7+mouthUpperUp~*.3+jawOpen*.08",
    "TH": "TH, V_Tongue_Out*.6+V_Lip_Open*.5, tongueOut*.3+jawOpen*.2+mouthUpperUp~*.2",
    "DD": (
        "DD, T_L_D_N, V_Lip_Open*.7+V_Tongue_up, jawOpen*.15+mouthUpperUp~*.2+mouthLowerDown~*.25"
    ),
    "kk": "kk, K_G_H_NG, V_Lip_Open*.7+V_Open*.2, jawOpen*.22+mouthStretch~*.15+mouthLowerDown~*.2",
    "CH": "CH, V_Affricate, Ch_J, mouthFunnel*.55+mouthUpperUp~*.3+mouthLowerDown~*.3",
    "SS": "SS, S_Z, V_Wide*.5+V_Lip_Open*.6, mouthStretch~*.3+mouthUpperUp~*.3+mouthLowerDown~*.45",
    "nn": "nn, T_L_D_N, V_Lip_Open*.5+V_Tongue_up, jawOpen*.15+mouthLowerDown~*.15",
    "RR": "RR, R, Er, V_Tight*.6+V_Lip_Open*.4, mouthFunnel*.35+mouthPucker*.3+jawOpen*.1",
    "aa": "aa, Ah, V_Open, Fcl_MTH_A, A, あ, jawOpen*.55+mouthLowerDown~*.25",
    "E": (
        "E, AE, ee, V_Wide*.6+V_Open*.4, Fcl_MTH_E, え, "
        "jawOpen*.28+mouthStretch~*.3+mouthLowerDown~*.3"
    ),
    "I": (
        "I, ih, V_Wide, Fcl_MTH_I, い, "
        "mouthSmile~*.25+mouthStretch~*.3+mouthLowerDown~*.35+jawOpen*.1"
    ),
    "O": "O, oh, V_Tight_O*.7+V_Open*.4, Fcl_MTH_O, お, mouthFunnel*.6+jawOpen*.35+mouthPucker*.25",
    "U": "U, ou, W_OO, V_Tight_O, Fcl_MTH_U, う, mouthPucker*.8+mouthFunnel*.3+jawOpen*.08",
}
OTHERS = {
    "happy": (
        "happy, Fcl_ALL_Joy, joy, happiness, smile, mouthSmile~*.8+cheekSquint~*.5+eyeSquint~*.25"
    ),
    "sad": (
        "sad, Fcl_ALL_Sorrow, sorrow, sadness, "
        "mouthFrown~*.8+browInnerUp*.8+mouthShrugLower*.3, frown"
    ),
    "angry": (
        "angry, Fcl_ALL_Angry, anger, browDown~+noseSneer~*.3+eyeSquint~*.4+mouthFrown~*.4, "
        "Brow_Drop~"
    ),
    "afraid": "afraid, fear, fearful, scared, eyeWide~*.8+browInnerUp+mouthStretch~*.6",
    "surprised": "surprised, Fcl_ALL_Surprised, surprise, eyeWide~+browInnerUp*.8+browOuterUp~*.9",
    "disgusted": "disgusted, disgust, noseSneer~*.9+browDown~*.5+mouthFrown~*.5+cheekSquint~*.4",
    "shy": "shy, embarrassed, mouthSmile~*.35+browInnerUp*.45+eyeSquint~*.2",
    "browsUp": (
        "browsUp, browUp, browInnerUp*.7+browOuterUp~*.8, "
        "Brow_Raise_Inner~*.7+Brow_Raise_Outer~*.8, Fcl_BRW_Surprised"
    ),
    "jawOpen": "jawOpen, mouthOpen, V_Open, Fcl_MTH_A, aa, A",
    "teethBared": "teethBared, mouthUpperUp~*.6+mouthLowerDown~*.4, V_Lip_Open",
}
# `{side}` is Left or Right, and `{way}` is where the eye turns. One shape may serve both eyes.
EYES = {
    "Blink": "eyeBlink{side}, blink{side}, Fcl_EYE_Close{side}, eyeClosed{side}",
    "LookUp": "eyeLookUp{side}, Eye{side}LookUp",
    "LookDown": "eyeLookDown{side}, Eye{side}LookDown",
    "LookIn": "eyeLookIn{side}, Eye{side}Look{way}",
    "LookOut": "eyeLookOut{side}, Eye{side}Look{way}",
}
BOTH_EYES = {
    "Blink": "blink, eyeBlink, eyesBlink, eyesClosed, Fcl_EYE_Close, まばたき",
    "LookUp": "lookUp, eyesLookUp",
    "LookDown": "lookDown, eyesLookDown",
    "LookIn": "look{way}, eyesLook{way}",
    "LookOut": "look{way}, eyesLook{way}",
}
# For a rig with only vowels, or only a jaw: the nearest that it has.
STAND_INS = {
    "TH": "E*.4, aa*.25",
    "DD": "E*.4, aa*.2",
    "kk": "E*.6, aa*.3",
    "CH": "U*.4, aa*.1",
    "SS": "I*.6, aa*.1",
    "nn": "E*.3, aa*.2",
    "RR": "U*.6, aa*.2",
    "E": "aa*.55",
    "I": "E*.6, aa*.3",
    "O": "aa*.65",
    "U": "O*.5, aa*.3",
}
