"""What a plan remembers of its request, as constraints and beats again."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from motiondb.decode.beats import Beat
from motiondb.decode.clip_rules import Ban, Prefer, Tempo, Uncut
from motiondb.decode.constraint import Constraint
from motiondb.decode.follow_curves import FollowCurves
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.key_sources import Found
from motiondb.decode.keys import Key, posed
from motiondb.decode.tags import Tags, metres_walked
from motiondb.decode.video.follow_keypoints import FollowKeypoints
from motiondb.joins.stitched import Stitched
from motiondb.plan.hits import Hit, Mark, Reach
from motiondb.plan.plan import Plan


def path_of(plan: Plan) -> list[Constraint]:
    if (path := plan.path) is None:
        return []
    facings = np.array(path.facings or (), float)
    return [FollowPath(path.points, speed=path.speed, times=path.times, facings=facings)]


def curves_of(plan: Plan) -> Iterator[Constraint]:
    """With its keypoints in place of the curves that came from them."""
    curves = list(plan.curves)
    if (video := plan.keypoints) is not None:
        yield FollowKeypoints(video.keypoints())
        for name in video.curves:
            own = [one for one in curves if (one.channel, one.times) == (name, video.times)]
            if own:
                curves.remove(own[-1])
    for times, same in groupby(curves, lambda curve: curve.times):
        yield FollowCurves(times, {curve.channel: curve.numbers for curve in same})


def rules_of(plan: Plan, result: Stitched) -> Iterator[Constraint]:
    """Tags along the path become tags at the times when the result was there."""
    for rule in plan.rules:
        first, last = (*rule.numbers, 0, 0)[:2]
        if rule.kind == "tags along" and plan.path:
            metres = metres_walked(plan, result)
            first, last = np.searchsorted(metres, [first, last]) / result.motion.fps
        if rule.kind.startswith("tags"):
            if rule.kind == "tags" or first < last:
                yield Tags(rule.text, times=(float(first), float(last)) if rule.numbers else None)
        elif rule.kind == "tempo":
            yield Tempo(first, last)
        elif rule.kind == "prefer":
            yield Prefer(rule.text, first)
        else:
            yield (Ban if rule.kind == "ban" else Uncut)(rule.text)


def beat_of(plan: Plan, hit: Hit) -> Beat:
    db, name, time = plan.database, hit.name, hit.time
    if isinstance(hit, Mark):
        key = Key(name=name, time=time, place=hit.place, facing=hit.facing)
    elif isinstance(hit, Reach):
        key = Key(name=name, time=time, joint=hit.joint, position=hit.position)
    else:
        insert = next(insert for insert in plan.inserts if insert.name == name)
        return posed(Beat(name, (time, time)), db, Found(*insert.opened(db)))
    return key.demands(db).beats[0]
