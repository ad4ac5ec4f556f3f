import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motiondb import MotiondbError, MotiondbWarning, Script
from motiondb.stage.script.schedule import Doing, Schedule

WORD_SECONDS = 0.25


def begin(action, script, time):
    """A word takes WORD_SECONDS, and each character says one thing at a time."""
    if action.text == "fail":
        raise MotiondbError("no voice.")
    if action.tag != "say":
        return Doing(action.get("seconds", 0.0))
    words = [(at * WORD_SECONDS, word) for at, word in enumerate(action.text.split())]
    return Doing(len(words) * WORD_SECONDS, words, channel=action["who"] and (action["who"], "say"))


def started(*texts):
    schedule = Schedule(begin)
    for at, text in enumerate(texts):
        schedule.start(Script.parse(text), f"s{at}", 0.0)
    return schedule


def times_of(events):
    return {(one.id, one.kind): one.time for one in events if one.id and one.kind != "word"}


def random_action(rng, earliest, depth, times, moments):
    """Its XML and its end, worked out as it is written. It waits only on what came before."""
    name, offset, wait = f"a{len(times)}", rng.choice([0, 0, 0.5, 1.25]), ""
    if moments and rng.random() < 0.4:
        wait, moment = rng.choice(moments)
        earliest = max(earliest, moment)
    start = end = times[name, "started"] = earliest + offset
    tag = rng.choice(["seq", "par"] * depth + ["wait", "say"])
    within = ""
    if tag == "wait":
        end += (seconds := rng.choice([0, 0.25, 1, 3]))
        wait += f" seconds='{seconds}'"
    elif tag == "say":
        words = rng.choices(["so", "long", "then"], k=rng.randint(1, 5))
        within, end = " ".join(words), start + len(words) * WORD_SECONDS
        for at, word in enumerate(words):
            asked = f"after='{name}' word='{word}#{words[: at + 1].count(word)}'"
            moments.append((asked, start + at * WORD_SECONDS))
    for _ in range(rng.randint(0, 4) if tag in ("seq", "par") else 0):
        text, own = random_action(rng, end if tag == "seq" else start, depth - 1, times, moments)
        within, end = within + text, max(end, own)
    times[name, "finished"] = end
    moments.append((f"after='{name}'", end))
    return f"<{tag} id='{name}' offset='{offset}' {wait}>{within}</{tag}>", end


@pytest.mark.filterwarnings("ignore:.*too late for its word")
@given(st.integers(0, 10**6), st.sampled_from([0.1, 7, math.inf]))
def test_random_nested_scripts_keep_to_the_times_worked_out_by_hand(seed, step):
    expected = {}
    text, end = random_action(random.Random(seed), 0.0, 4, expected, [])
    schedule, events, now = started(text), [], 0
    while schedule.running:
        events += schedule.until(now := now + step)
    assert times_of(events) == pytest.approx(expected)
    assert [one.time for one in events] == sorted(one.time for one in events)
    assert (events[-1].kind, events[-1].action, events[-1].time) == ("finished", None, end)


def test_an_action_may_wait_for_a_word_that_is_written_later():
    text = """<par><wait id="w" after="s" word="THERE" offset="1"/>
              <say id="s" offset="2">Hello there, you</say></par>"""
    assert times_of(started(text).until(99))["w", "started"] == 3.25


def test_waiting_for_a_word_that_is_never_said_fails_at_its_line():
    text = "<par><say id='s'>Hello there</say>\n<wait after='s' word='their'/></par>"
    last = started(text).until(99)[-1]
    assert last.kind == "failed"
    assert ":2: " in last.text and "Did you mean 'there'" in last.text


def test_waiting_for_a_word_of_a_line_that_is_over_is_warned_of():
    with pytest.warns(MotiondbWarning, match=":2: <wait> is reached only when 's' is over"):
        started("<seq><say id='s'>Hi there</say>\n<wait after='s' word='hi'/></seq>").until(9)


def test_a_second_line_cuts_the_first_short_and_frees_what_waits_on_its_words():
    first = """<par><say who='A' id='a'>one two three four</say>
               <wait id='w' after='a' word='four'/></par>"""
    events = started(first, "<say who='A' id='b' offset='0.3'>no</say>").until(99)
    assert [one.text for one in events if one.kind == "word"] == ["one", "two", "no"]
    assert [(one.id, one.time) for one in events if one.interrupted] == [("a", 0.3)]
    assert times_of(events)["w", "started"] == 0.3


def test_a_queued_script_begins_when_the_others_end_fail_or_are_interrupted():
    schedule = started("<wait seconds='9'/>", "<say offset='1'>fail</say>")
    for name in "ab":
        schedule.queue(Script.parse("<wait seconds='2'/>"), name, 0.0)
    events = schedule.until(4)
    schedule.interrupt("s0", 4)
    events += schedule.until(99)
    assert [(one.script, one.kind, one.time) for one in events if not one.action][2:] == [
        ("s1", "failed", 1),
        ("s0", "finished", 4),
        ("a", "started", 4),
        ("a", "finished", 6),
        ("b", "started", 6),
        ("b", "finished", 8),
    ]
