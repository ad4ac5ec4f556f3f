"""The part of a report that tells why each frame of a matched run was chosen."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from motiondb.control.decisions import Decision
from motiondb.control.matching import Matched
from motiondb.database.feature_set import GROUPS
from motiondb.database.nearest import Match
from motiondb.diagnostics.web.markup import Html, section, tag
from motiondb.diagnostics.wording import clip_titles
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size

COLUMNS = (*GROUPS, "bias")
WHY = {
    "start": "The run began here.",
    "search": "A search was due.",
    "stick": "The stick moved.",
    "end": "There was no more to play.",
    "tags": "The tags changed.",
    "action": "An action was asked for.",
    "glitch": "The action has a glitch, which was leapt over.",
    "rest": "The stick was released, and the capture has no standing, so a rest pose was made.",
}


def searches_section() -> Html:
    """searches.js fills it in, for the frame that is shown."""
    keys = (tag("span", name, class_=f"key cost{n}") for n, name in enumerate(COLUMNS))
    hint = "The lowest cost wins. On the floor, dashes are the path sought and amber the winner's."
    return section(
        "why",
        "Why this frame",
        hint,
        tag("p", *keys, class_="hint"),
        tag("div", id="chosen"),
        tag("div", id="latest"),
    )


def searches_data(result: Matched, shown: Motion) -> dict[str, Any]:
    """Each search is its time, reason, jump, limit, the two paths, and rows of candidates."""
    assert result.plan is not None
    db, motion = result.plan.database, result.motion
    scale = body_size(shown.skeleton, shown) / body_size(motion.skeleton, motion)

    def row(one: Match) -> list[float]:
        number = int(db.clip_numbers[one.frame])
        frame = db.clips[number].labels(np.array([float(one.frame)]), db.fps).source_frame[0]
        costs = (*one.costs.values(), one.bias)
        return [number, round(frame), *(round(cost, 2) for cost in costs)]

    def path(decision: Decision, features: Any) -> list[list[float]]:
        heading = result.track[min(round(decision.time * db.fps), len(motion) - 1), 2]
        places = ground.planar(features[db.index.groups["path"]].reshape(-1, 2).astype(float))
        return ground.points_of(scale * places * np.exp(1j * heading)).round(2).tolist()

    searches = []
    for decision in result.decisions:
        winner = (
            decision.candidates[0] if decision.jumped and decision.candidates else decision.playing
        )
        searches.append(
            [
                round(decision.time, 5),
                list(WHY).index(decision.reason),
                int(decision.jumped),
                round(decision.limit, 2) if math.isfinite(decision.limit) else None,
                path(decision, decision.query),
                path(decision, db.matching[winner.frame]) if winner else [],
                decision.playing and row(decision.playing),
                [row(one) for one in decision.candidates],
            ]
        )
    titles = clip_titles([clip.label for clip in db.clips])
    return {
        "searches": {"rows": searches, "clips": titles, "why": [*WHY.values()], "columns": COLUMNS}
    }
