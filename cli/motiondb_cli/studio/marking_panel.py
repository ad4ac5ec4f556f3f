"""What the panel says and offers while joints are marked on a video."""

from __future__ import annotations

from motiondb_cli.studio.lifted import Lifted
from motiondb_cli.studio.markup import Child, Html, button, heading, hint, row, tag
from motiondb_cli.studio.picture import LIMBS
from motiondb_cli.studio.request import Request

Marks = dict[str, tuple[float, float, float, float]]

STEPS = tag(
    "ol",
    tag("li", "Open a video of one person, from a camera that stands still."),
    tag("li", "Step to a key frame, and click each joint as it is asked for."),
    tag("li", "Do the same wherever the movement turns round, and solve."),
)
WHERE = {"head": ", between the ears"}  # the others are where they bend


def told(asked: str | None, *, playing: bool, keyed: bool, solved: bool) -> Html:
    """What to do next. Its height is steady, so that the buttons below it stay where they are."""
    lines: list[Child]
    if playing:
        lines = [hint("Green is the result." if solved else "Pause to mark a frame.")]
    elif asked:
        ask = f"Click the person's {asked.replace('_', ' ')}{WHERE.get(asked, '')}. "
        lines = [
            tag("p", tag("b", ask, id="asked"), button("It is hidden", "skip", asked)),
            hint("Their own left is blue, and right is red. The wheel zooms."),
        ]
    elif keyed:
        lines = [hint("Drag a joint, or the background to move all. Shift-click removes one.")]
    else:
        lines = [hint("The faint joints are the last key frame's. Drag them to make this a key.")]
    if solved and not playing:
        lines.append(hint("Green is the result. Press Play to watch it."))
    return tag("div", *lines, style="min-height:4.6em")


def actions(request: Request, *, keyed: bool, undoable: bool, skipped: bool) -> list[Child]:
    undo = button("Undo", "undo") if undoable else None
    unskip = button("Ask for hidden joints", "unskip") if skipped else None
    if request.keypoints is None:
        return [undo, unskip]
    steps = button("◂ Key", "key", -1), button("Key ▸", "key", 1)
    unkey = button("Remove key", "unkey") if keyed else None
    fit = button("Bend the capture onto the joints", "fit", pressed=request.fit)
    return [
        tag("p", *steps, undo, button("Clear", "clear"), unkey, unskip),
        tag("p", button("Solve", "solve", kind="main"), fit),
    ]


def flips(lifted: Lifted, key: int, marks: Marks) -> list[Child]:
    """A button for each marked joint of a limb, which is pressed where the user set its depth."""
    rows = [
        row(
            own.replace("_", " "),
            "nearer" if sign > 0 else "farther",
            *("flip", own),
            pressed=bool(marks[own][3]),
        )
        for pair in (LIMBS[:2], LIMBS[2:])
        for part in (1, 2)
        for own in (pair[0][part], pair[1][part])
        if own in marks and (sign := marks[own][3] or lifted.nearer(key, own))
    ]
    if not (rows and (poses := lifted.poses)):
        return []
    return [
        heading("Depth"),
        hint("Nearer to the camera than the joint it hangs from, or farther? Click to flip."),
        tag("div", *rows, id="flips"),
        hint("Left and right seem swapped here, and are put back." * bool(poses.swapped[key])),
    ]
