"""When to search, what for, and whether to jump to what is found."""

from __future__ import annotations

import math

from motiondb.control.mind import (
    ACTION,
    END,
    NONE,
    PERIOD,
    REST,
    STICK,
    TAGS,
    Choices,
    Rules,
)
from motiondb.control.steering import is_pushed, travel_in
from motiondb.database.tree import Tree
from motiondb.database.tree_search import cost_of, search_one
from motiondb.joins.live.cast import RESTING, Record, Records, Stock
from motiondb.joins.live.inertia import jump, played_pace
from motiondb.joins.live.springs import length, sprung, toward
from motiondb.kernels import Floats, Ints, lean

# For an adult, in metres, seconds and radians.
CHANGE_SPEED, CHANGE_ANGLE = 0.4, 0.35  # of the stick, since the last search, to search at once
# Nearer frames are not jumped to: those behind would make a tremble, and those ahead a skip.
SKIP_BEHIND_SECONDS, SKIP_AHEAD_SECONDS = 0.6, 0.25
BETTER = 0.85  # a jump must also cost less than this share of playing on
SETTLING_SECONDS = 0.3  # just after a jump, the next needs to gain up to SETTLING times as much
SETTLING = 4.0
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
    scratch: Floats,
    found: Ints,
    costs: Floats,
) -> None:
    mind.due -= seconds
    mind.since_jump += seconds
    resting, pushed = root.frame == RESTING, is_pushed(stock, mind)
    frame, after = int(root.frame + 0.5), root.frame + root.tempo * seconds * stock.fps
    if mind.acting != NONE:
        if after < mind.stop:
            return
        mind.acting, mind.stop = NONE, NONE
    row, speed = mind.tags + pushed, length(played_pace(stock, signals)[0])
    mind.waited = (mind.waited + seconds) * (mind.pending != NONE)
    mind.slowing = (mind.slowing + seconds) * (not pushed)
    if not resting and mind.stop != NONE:
        mind.stop = choices.stops[row, frame]
    ending = after >= mind.stop or resting

    if mind.pending != NONE and (
        speed < choices.slowest[mind.pending] + ENTRY_SPEED * stock.size
        or mind.waited >= rules.action_wait
    ):
        row, reason, ending = mind.pending, ACTION, True
    elif choices.rests[row] != NONE and (resting or _may_rest(stock, mind, root, feet, speed)):
        if not resting:
            _remember(mind, root, row, REST, frame)
            mind.jumped, mind.since_jump, mind.jumps = 1, 0.0, mind.jumps + 1
            make_query(stock, rules, tree, mind, root, frame, 0.0, query)
            jump(stock, root, signals, float(RESTING))
        return
    elif ending:
        own = mind.choice - mind.choice % 2
        reason = (
            END
            if mind.choice == row or mind.reason == ACTION
            else STICK
            if own == mind.tags
            else TAGS
        )
    elif (
        length(mind.goal - mind.sought) > CHANGE_SPEED * stock.size
        or abs(mind.goal_heading - mind.sought_heading) > CHANGE_ANGLE
    ):
        reason = STICK
    elif mind.due <= 1e-9:
        reason = PERIOD
    else:
        return

    like = max(choices.rests[mind.tags], 0) if resting else frame
    make_query(
        stock, rules, tree, mind, root, like, choices.slowest[row] * (reason != ACTION), query
    )
    _remember(mind, root, row, reason, RESTING if resting else frame)
    if mind.due <= 1e-9:  # it keeps its beat, which spreads a crowd's searches over the steps
        mind.due += rules.search_seconds * (1 + math.floor(-mind.due / rules.search_seconds))
    if reason != ACTION and not resting:
        mind.skip_start = max(frame - int(SKIP_BEHIND_SECONDS * stock.fps), root.first)
        mind.skip_stop = min(frame + int(SKIP_AHEAD_SECONDS * stock.fps), root.last) + 1
    if not ending:
        fresh = max(1 - mind.since_jump / SETTLING_SECONDS, 0.0) * (reason == PERIOD)
        mind.limit = BETTER * cost_of(tree, rules.factors, query, frame)
        mind.limit -= rules.reluctance * (1 + SETTLING * fresh)
        mind.limit += choices.biases[row, frame]
    for _ in range(2):
        first, stop = mind.skip_start, mind.skip_stop
        penalties, limit = choices.penalties[row], mind.limit
        if search_one(
            tree, penalties, rules.factors, query, first, stop, limit, scratch, found, costs
        ):
            mind.jumped, mind.since_jump, mind.jumps = 1, 0.0, mind.jumps + 1
            mind.stop = choices.stops[row, found[0]]
            jump(stock, root, signals, float(found[0]))
            break
        if not ending:
            break
        mind.skip_start = mind.skip_stop = 0  # all that may play is near
    if reason == ACTION:
        mind.acting, mind.pending = mind.pending, NONE


@lean
def _remember(mind: Record, root: Record, row: int, reason: int, frame: int) -> None:
    mind.sought, mind.sought_heading, mind.sought_at = mind.goal, mind.goal_heading, root.age
    mind.choice, mind.reason, mind.left, mind.jumped = row, reason, frame, 0
    mind.skip_start, mind.skip_stop, mind.limit = 0, 0, math.inf
    mind.searches += 1


@lean
def _may_rest(stock: Stock, mind: Record, root: Record, feet: Records, speed: float) -> bool:
    """When a foot has landed a little ahead, so that the body comes to stand over it."""
    if mind.slowing < RESTING_WAIT_SECONDS and speed > RESTING_SPEED * stock.size:
        return False
    for number in range(len(feet)):
        foot = feet[number]
        ahead = ((foot.ankle + foot.offset - root.place) * toward(-root.heading)).real
        if foot.hold > 0.5 and -0.05 < ahead / stock.size < 0.15:
            return True
    return mind.slowing > 2 * RESTING_WAIT_SECONDS


@lean
def make_query(
    stock: Stock,
    rules: Rules,
    tree: Tree,
    mind: Record,
    root: Record,
    frame: int,
    slowest: float,
    query: Floats,
) -> None:
    """The pose of this frame, and the springs' trajectory as the root sees it.

    A stick that asks for less than the `slowest` travel seeks that, to be slowed and shortened.
    """
    for column in range(rules.path):
        query[column] = tree.features[frame, column]
    back, count = toward(-root.heading), len(rules.times)
    if is_pushed(stock, mind):
        back *= max(1.0, slowest / length(mind.goal))
    for point in range(count):
        seconds, column = rules.times[point], rules.path + 2 * point
        place = travel_in(mind, rules.rate, seconds) * back
        error, _ = sprung(mind.heading - mind.goal_heading, mind.turn_rate, rules.rate, seconds)
        facing = toward(mind.goal_heading + error - root.heading)
        query[column], query[column + 1] = place.imag, place.real
        query[column + 2 * count], query[column + 2 * count + 1] = facing.imag, facing.real
