import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import Intent, Matcher, MotiondbError
from motiondb.control import shelf
from motiondb.motion import rotations as rot
from steering import DT, going, run


def test_a_database_that_is_in_use_can_still_go_to_another_process(db):
    poses = [run(Matcher(own), (1, going(2)))[-1] for own in (db, pickle.loads(pickle.dumps(db)))]
    np.testing.assert_array_equal(poses[0].world_positions, poses[1].world_positions)
    assert len(pickle.loads(pickle.dumps(db))) == len(db)


INTENTS = st.builds(
    going,
    st.sampled_from([0, 0.05, 0.5, 1.3, 3, 20]),
    st.floats(-180, 180),
    facing=st.none() | st.floats(-720, 720),
    tags=st.sampled_from([None, "walk", "run", "idle"]),
    action=st.sampled_from([None, None, "stop", "twists"]),
)


STEPS = st.lists(st.tuples(INTENTS, st.sampled_from([0, 1e-7, 1e-3, DT, 0.1, 0.7])), max_size=12)


@settings(max_examples=25)
@given(before=STEPS, after=STEPS)
def test_a_restored_state_goes_on_exactly_and_every_pose_is_sound(db, before, after):
    matcher, other = Matcher(db), Matcher(db, place=(9, 9), tags="run")
    for step in before:
        matcher.step(*step)
    other.restore_state(matcher.save_state())
    for step in after:
        pose = matcher.step(*step)
        np.testing.assert_array_equal(other.step(*step).world_positions, pose.world_positions)
        np.testing.assert_allclose(rot.length(pose.rotations), 1)
        assert -0.1 < pose.world_positions[:, 1].min() < 0.5
    assert other.save_state() == matcher.save_state()


def test_a_state_outlives_the_process_and_its_table_of_tags(db):
    matcher = Matcher(db)
    run(matcher, (1, going(1, tags="walk")), (0.1, going(1, tags="turn", action="twists")))
    other = Matcher(motiondb.open_database(db.path))
    other.step(Intent(tags="run", action="squats"), DT)
    other.restore_state(matcher.save_state())
    first, second = (run(one, (8, going(1, tags="turn")))[-1] for one in (matcher, other))
    np.testing.assert_array_equal(first.world_positions, second.world_positions)


def test_a_state_that_is_damaged_or_foreign_is_refused_and_changes_nothing(db, walks):
    matcher = Matcher(db)
    run(matcher, (1, going(1)))
    state = matcher.save_state()
    beyond = copy.deepcopy(matcher)
    beyond._troupe.cast.roots["last"] = len(db)
    for bad, words in (
        (state[:-9], "damaged"),
        (state[:500] + b"x" + state[501:], "damaged"),
        ("text", "damaged"),
        (beyond.save_state(), "damaged"),
        (Matcher(walks).save_state(), "another database"),
        (motiondb.Crowd(db, np.zeros((3, 2))).save_state(), "3 characters"),
    ):
        with pytest.raises(MotiondbError, match=words):
            matcher.restore_state(bad)
    assert matcher.save_state() == state


def test_ever_new_tags_take_no_more_memory_and_disturb_no_other_character(db):
    db = replace(db)
    steady, alone, restless = Matcher(db), Matcher(replace(db)), Matcher(db)
    for count in range(3 * shelf.MOST_KEYS):
        restless.step(going(1, tags="walk " * (count + 1)), DT)
        own, same = (one.step(going(2, tags="run"), 0.1) for one in (steady, alone))
        np.testing.assert_array_equal(own.world_positions, same.world_positions)
    assert len(restless._troupe.shelf.choices.stops) <= 2 * shelf.MOST_KEYS
