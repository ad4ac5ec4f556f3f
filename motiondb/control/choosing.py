"""When to search, and whether to jump to what is found."""

from __future__ import annotations

import math

from motiondb.control.choices import NONE, Choices
from motiondb.control.mind import (
    ACTION,
    END,
    GLITCH,
    PERIOD,
    REST,
    STICK,
    TAGS,
    Rules,
    Scratch,
)
from motiondb.control.seeking import make_query, urgency
from motiondb.database.tree import Tree
from motiondb.database.tree_search import cost_of, search_one
from motiondb.joins.live.cast import RESTING, Record, Records, Stock
from motiondb.joins.live.inertia import jump, played_pace
from motiondb.joins.live.springs import length, toward
from motiondb.kernels import Floats, lean

# For an adult, in metres, seconds and radians.
CHANGE_SPEED, CHANGE_ANGLE = 0.4, 0.35  # of the stick, since the last search, to search at once
# Nearer frames are not jumped to: those behind would make a tremble, and those ahead a skip.
SKIP_BEHIND_SECONDS, SKIP_AHEAD_SECONDS = 0.6, 0.25
BETTER = 0.85  # a jump must also cost less than this share of playing on
# After a jump, no search is made for a change of the stick for so long, nor any that is only due.
HASTY_SECONDS, SETTLING_SECONDS = 0.08, 0.25
STARTING_SPEED = 0.2
ENTRY_SPEED = 0.8  # an action waits until the body is no more than this faster than its entry
RESTING_SPEED, RESTING_WAIT_SECONDS = 1.5, 1.0


@lean
def choose(
    stock: Stock,
    rules: Rules,
    choices: Choices,
    tree: Tree,
    mind: Record,
    root: Record,
    feet: Records,
    signals: Floats,
    query: Floats,
    seconds: float,
    scratch: Scratch,
) -> None:
    mind.due -= seconds
    due = mind.due <= 1e-9
    if due:  # it keeps its beat, which spreads a crowd's searches over steps
        mind.due += rules.search_seconds * (
            1 + math.floor(max(-mind.due, 0) / rules.search_seconds)
        )
    resting, pushed = root.frame == RESTING, mind.goal != 0
    frame, after = int(root.frame + 0.5), root.frame + root.tempo * seconds * stock.fps
    if mind.acting != NONE:
        if after < mind.stop:
            return
        beyond = choices.stops[mind.acting, min(max(mind.stop, 0) + 1, root.last)]
        if beyond < NONE:  # a glitch, with more of the action after it
            _remember(mind, root, mind.choice, GLITCH, frame)
            mind.stop = choices.stops[mind.acting, NONE - 1 - beyond]
            _jump(stock, mind, root, signals, float(NONE - 1 - beyond))
            return
        mind.acting = NONE
    row, speed = mind.tags + pushed, length(played_pace(stock, signals)[0])
    mind.waited = (mind.waited + seconds) * (mind.pending != NONE)
    mind.slowing = (mind.slowing + seconds) * (not pushed)
    if not resting:
        mind.stop = choices.stops[row, frame]
    ending = after >= mind.stop or resting

    if mind.pending != NONE and (
        speed < choices.entries[mind.pending] + ENTRY_SPEED * stock.size
        or mind.waited >= rules.action_wait
    ):
        row = mind.pending + mind.tilted
        reason, ending = ACTION, True
    elif choices.rests[row] != NONE and (resting or _may_rest(stock, mind, root, feet, speed)):
        if not resting:
            _remember(mind, root, row, REST, frame)
            make_query(rules, tree.features[frame], mind, root, 0.0, 0.0, query)
            _jump(stock, mind, root, signals, float(RESTING))
        return
    elif mind.choice != row and mind.reason not in (ACTION, GLITCH):
        reason = STICK if mind.choice - mind.choice % 2 == mind.tags else TAGS
    elif ending:
        reason = END
    elif root.since_jump > HASTY_SECONDS and (
        length(mind.goal - mind.sought) > CHANGE_SPEED * stock.size
        or abs(mind.goal_heading - mind.sought_heading) > CHANGE_ANGLE
    ):
        reason = STICK
    elif due and root.since_jump > SETTLING_SECONDS:
        reason = PERIOD
    else:
        return

    playing = tree.features[max(choices.rests[mind.tags], 0) if resting else frame]
    starting = pushed and speed < STARTING_SPEED * stock.size and reason != ACTION
    slowest = choices.speeds[row, 0] * (choices.rests[row] != NONE)
    make_query(rules, playing, mind, root, slowest, mind.kick * stock.size * starting, query)
    _remember(mind, root, row, reason, RESTING if resting else frame)
    # One who starts has no step to keep yet.
    mind.urgency = max(urgency(rules, playing, mind, query), 1.0 * starting)
    factors, work, found, costs = scratch
    for column in range(len(factors)):
        factors[column] = rules.factors[column] * (mind.urgency if column >= rules.path else 1.0)
    if reason != ACTION and not resting:
        mind.skip_start = max(frame - int(SKIP_BEHIND_SECONDS * stock.fps), root.first)
        mind.skip_stop = min(frame + int(SKIP_AHEAD_SECONDS * stock.fps), root.last) + 1
    if not ending:
        mind.limit = BETTER * cost_of(tree, factors, query, frame) - rules.reluctance
        mind.limit += choices.biases[row, frame]
    for _ in range(2):
        first, stop = mind.skip_start, mind.skip_stop
        penalties, limit = choices.penalties[row], mind.limit
        if search_one(tree, penalties, factors, query, first, stop, limit, work, found, costs):
            mind.stop = choices.stops[row, found[0]]
            _jump(stock, mind, root, signals, float(found[0]))
            break
        if not ending:
            break
        mind.skip_start = mind.skip_stop = 0  # all that may play is near
    if reason == ACTION:
        mind.acting, mind.pending = mind.pending, NONE


@lean
def _jump(stock: Stock, mind: Record, root: Record, signals: Floats, frame: float) -> None:
    mind.jumped, mind.jumps = 1, mind.jumps + 1
    jump(stock, root, signals, frame)


@lean
def _remember(mind: Record, root: Record, row: int, reason: int, frame: int) -> None:
    mind.sought, mind.sought_heading, mind.sought_at = mind.goal, mind.goal_heading, root.age
    mind.choice, mind.reason, mind.left, mind.jumped = row, reason, frame, 0
    mind.skip_start, mind.skip_stop, mind.limit, mind.urgency = 0, 0, math.inf, 1.0
    mind.searches += 1


@lean
def _may_rest(stock: Stock, mind: Record, root: Record, feet: Records, speed: float) -> bool:
    """When a foot has landed a little ahead, so that the body comes to stand over it."""
    if mind.slowing < RESTING_WAIT_SECONDS and (
        speed > RESTING_SPEED * stock.size or root.since_jump < SETTLING_SECONDS
    ):
        return False
    coasting, landed, swinging = 3 * length(root.velocity) / stock.fading, False, False
    for number in range(len(feet)):
        foot = feet[number]
        ahead = ((foot.ankle + foot.offset - root.place) * toward(-root.heading - mind.way)).real
        landed |= foot.hold > 0.5 and -0.15 < (ahead - coasting) / stock.size < 0.05
        swinging |= foot.hold < 0.5
    if (landed and swinging) or not len(feet):
        return True
    return mind.slowing > 2 * RESTING_WAIT_SECONDS
