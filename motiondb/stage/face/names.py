"""The built-in head's morph targets. They have the names that most face rigs know."""

# Meta's fifteen visemes, but for silence.
VISEMES = ("PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
VISEME_MORPHS = tuple(f"viseme_{name}" for name in VISEMES)
EXPRESSIONS = ("happy", "sad", "angry", "afraid", "surprised", "disgusted", "shy")
# As in ARKit. A look of 1 turns an eye by LOOK_DEGREES.
EYE_MORPHS = tuple(
    f"eye{move}{side}"
    for move in ("Blink", "LookUp", "LookDown", "LookIn", "LookOut")
    for side in ("Left", "Right")
)
LOOK_DEGREES = 30.0
MORPHS = (*VISEME_MORPHS, *EXPRESSIONS, *EYE_MORPHS, "browsUp", "jawOpen", "teethBared")
