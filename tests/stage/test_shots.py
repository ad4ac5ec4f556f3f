import math

import pytest

from motiondb.errors import MotiondbError
from motiondb.stage.shots import Shot


def test_words_are_read_in_any_spelling():
    shot = Shot(kind="Over the_Shoulder", size="CloseUp", screen=[0, 0.5], start=2)
    assert shot == Shot(kind="over-the-shoulder", size="close-up", screen=(0.0, 0.5), start=2.0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "orbt"}, "Did you mean 'orbit'"),
        ({"kind": None}, "Use one of: follow"),
        ({"size": "mediun"}, "Did you mean 'medium'"),
        ({"size": 0}, "size is 0"),
        ({"size": True}, "size is True"),
        ({"start": None}, "number of seconds"),
        ({"start": 10**400}, "start is inf"),
        ({"angle": "left"}, "number of degrees"),
        ({"pitch": math.nan}, "pitch is nan"),
        ({"screen": [0.5]}, "from the left"),
        ({"screen": [640, 360]}, "screen x is 640"),
        ({"subject": 0}, "number from 1"),
        ({"subject": 1.5}, "number from 1"),
        ({"other": 2}, "has no `other`"),
        ({"kind": "two-shot", "subject": 1, "other": 1}, "two people"),
        ({"cross_line": "yes"}, "true or false"),
    ],
)
def test_nonsense_is_refused_with_a_remedy(settings, message):
    with pytest.raises(MotiondbError, match=message):
        Shot(**settings)
