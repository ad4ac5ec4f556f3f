import pytest

from motiondb import (
    Projector,
)


@pytest.fixture(scope="module")
def walk(clips):
    return clips["walk_curve_left"].motion[:200]


@pytest.fixture(scope="module")
def arms(clips):
    return clips["arm_raises"].motion


@pytest.fixture(scope="module")
def projector(clips):
    names = (
        "walk_curve_left",
        "arm_raises",
        "side_bends",
        "twists",
        "squats",
        "jumping_jacks",
        "run",
    )
    return Projector(*(clips[name].motion for name in names))
