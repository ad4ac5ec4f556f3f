"""One step of many characters, as one kernel."""

from __future__ import annotations

import math

from motiondb.control.aiming import follow_stick, leash
from motiondb.control.choices import Choices
from motiondb.control.choosing import choose
from motiondb.control.mind import Rules, Scratch
from motiondb.control.steering import correct
from motiondb.database.tree import Tree
from motiondb.joins.live.cast import Cast, Posed, Records, Stock
from motiondb.joins.live.inertia import advance, begin
from motiondb.joins.live.posing import pose
from motiondb.kernels import Floats, lean_kernel


@lean_kernel
def step_rows(
    stock: Stock,
    rules: Rules,
    choices: Choices,
    tree: Tree,
    cast: Cast,
    minds: Records,
    queries: Floats,
    planes: Records,
    seconds: float,
    start: int,
    stop: int,
    scratch: Scratch,
    posed: Posed,
) -> None:
    """A step of no time gives the poses as they are, and begins the characters that are new."""
    parts = max(1, math.ceil(seconds / rules.longest_step))
    seconds /= parts
    for row in range(start, stop):
        mind, root, feet, signals = minds[row], cast.roots[row], cast.feet[row], cast.signals[row]
        if root.age == 0:
            begin(stock, root, signals, root.frame)
        for _ in range(parts):
            if seconds > 0:
                follow_stick(stock, rules, choices, mind, root, seconds)
                correct(stock, rules, tree.features, mind, root, feet, signals, seconds)
                advance(stock, root, signals, seconds)
                leash(rules, mind, root)
                query = queries[row]
                choose(
                    stock,
                    rules,
                    choices,
                    tree,
                    mind,
                    root,
                    feet,
                    signals,
                    query,
                    seconds,
                    scratch,
                )
            pose(stock, root, feet, signals, planes[row], seconds, posed, row)
