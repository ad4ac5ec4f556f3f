"""The report on a database: what is cut off, where it ends, and what it lacks."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.database.coverage import holes
from motiondb.database.database import Database
from motiondb.diagnostics.connectivity import Trouble, dead_ends, isolated_clips, plausible_jumps
from motiondb.diagnostics.web.document import document, plots
from motiondb.diagnostics.web.markup import Html, badge, bullets, section, table, tag
from motiondb.diagnostics.wording import clips_held, frames_at
from motiondb.errors import counted
from motiondb.progress import tell

MOST_ROWS, MOST_TAGS = 2000, 200
LARGE_SHARE = 0.2  # of the capture in dead ends; a few at the ends of clips do no harm


def database_report(db: Database, title: str | None) -> str:
    tell("Reporting", 0, 3)
    isolated, dead = isolated_clips(db), dead_ends(db)
    tell("Reporting", 1, 3)
    lacks = holes(db)
    tell("Reporting", 2, 3)
    graph = db.graph
    lost = float((graph.dead_ends & db.sound).mean())
    facts = [clips_held(db), frames_at(len(db), db.fps), counted(len(db.skeleton), "joint")]
    verdicts = [
        badge(
            counted(len({each.source for each in isolated}), "isolated clip"), 2 * bool(isolated)
        ),
        badge(counted(len(dead), "dead end"), bool(dead) + (lost > LARGE_SHARE)),
        badge(f"{counted(len(lacks), 'hole')} in coverage", bool(lacks)),
    ]
    figures = {
        "of capture": _duration(len(db) / db.fps),
        "usual pace": f"{db.usual_speed:.2f} m/s" if db.usual_speed else "none",
        "plausible jumps": f"{plausible_jumps(db).sum():,}",
        "well connected": f"{np.mean(graph.components == 0):.0%}",
        "in dead ends": f"{lost:.1%}",
        "in glitches": f"{np.mean(~db.sound):.1%}",
    }
    tiles = (tag("p", tag("b", value), name) for name, value in figures.items())
    left = [
        section(
            "holes",
            "Holes in coverage",
            "A request for one of these is met by bending or retiming, or is missed.",
            bullets(lacks, "holes") if lacks else tag("p", "None."),
        ),
        _tags(db),
        _notes(db),
    ]
    right = [
        section(
            "isolated",
            "Isolated clips",
            "No plausible jump links these with the rest, so a query avoids them or joins them "
            "roughly. Add a take that moves between them and your other capture.",
            _troubles(isolated, "Trouble"),
        ),
        section(
            "dead-ends",
            "Dead ends",
            "From these frames only a rough jump leads on. Longest first. A take that ends in a "
            "pose that other takes pass through has none.",
            _troubles(dead, "Where"),
        ),
    ]
    body = [
        tag("div", *tiles, class_="tiles"),
        tag("div", tag("div", *left), tag("div", *right), class_="columns even"),
        plots(db),
    ]
    tell("Reporting", 3, 3)
    return document(title or (db.path.name if db.path else "Database"), facts, verdicts, body)


def _troubles(troubles: Sequence[Trouble], heading: str) -> Html:
    if not troubles:
        return tag("p", "None.")
    mirrors = {None: " and its mirror", True: " mirrored", False: ""}
    rows = [
        (
            tag("span", tag("bdi", each.source), tag("small", mirrors[each.mirrored])),
            "{}:{}".format(*each.frames),
            f"{each.seconds:.1f} s",
            each.cause,
        )
        for each in troubles[:MOST_ROWS]
    ]
    listed = table(("Clip", "Frames", "Length", heading), rows)
    return tag("div", listed, _rest(len(troubles), MOST_ROWS))


def _tags(db: Database) -> Html:
    ranked = sorted(db.tags.items(), key=lambda each: -each[1])
    chips = (
        tag("span", tag("bdi", name), " ", tag("small", _duration(seconds)))
        for name, seconds in ranked[:MOST_TAGS]
    )
    listed = bullets(chips, "chips") if ranked else tag("p", "None.")
    hint = "What --tags can ask for, and how much capture has each."
    return section("tags", "Tags", hint, listed, _rest(len(ranked), MOST_TAGS))


def _notes(db: Database) -> Html | None:
    notes = tag("div", bullets(db.notes[:MOST_ROWS]), class_="scroll", tabindex=0)
    hint, rest = "What the build guessed, skipped or changed.", _rest(len(db.notes), MOST_ROWS)
    return section("notes", "Notes", hint, notes, rest) if db.notes else None


def _rest(count: int, most: int) -> Html | None:
    return tag("p", f"And {count - most:,} more.", class_="hint") if count > most else None


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.{0 if seconds >= 10 else 1}f} s"
        if seconds < 120
        else f"{seconds / 60:,.1f} min"
    )
