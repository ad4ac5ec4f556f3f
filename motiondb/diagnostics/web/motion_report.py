"""The reports on a result and on a motion: a preview, beside all that may look wrong in it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from motiondb.control.matching import Matched
from motiondb.decode.follow_path import course_walked
from motiondb.diagnostics.join_review import VERDICTS, Join, joins_worst_first
from motiondb.diagnostics.landmarks import moments_of
from motiondb.diagnostics.measures import foot_slide
from motiondb.diagnostics.summary import describe
from motiondb.diagnostics.web.document import document, plots
from motiondb.diagnostics.web.markup import Child, Html, badge, bullets, section, table, tag
from motiondb.diagnostics.web.preview import player, preview_data
from motiondb.diagnostics.web.searches import searches_data, searches_section
from motiondb.diagnostics.wording import clip_titles, length_facts, pieces_played
from motiondb.errors import counted
from motiondb.joins.stitched import Stitched
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit
from motiondb.progress import tell

_NUMBER = r"\d{1,9}(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})(?:-({_NUMBER}))? s\b")
_WHEN = re.compile(rf"\b(?:[Aa]t|from|during) (?:{_RANGE.pattern}(?:, | and )?)+")
_WHERE = re.compile(rf"\bat \((-?{_NUMBER}), (-?{_NUMBER})\)")
_FAULTS = {
    "glitches": "A glitch: the pose jumps, or numbers are missing.",
    "calibration_frames": "A calibration pose, which is no part of the performance.",
    "off_the_floor": "On a step or a seat, not on the floor.",
}

_JOINS = "Click one to see it. A jolt is acceleration beyond the capture's own."

_Range = tuple[float, float]


def result_report(result: Stitched, fits: Sequence[Fit], shown: Motion, title: str | None) -> str:
    tell("Reporting", 0, 2)
    joins = joins_worst_first(result)
    # Every join is listed with its own verdict.
    asked = sorted((fit for fit in fits if fit.name != "seams"), key=lambda fit: not fit.misses)
    missed = sum(bool(fit.misses) for fit in asked)
    grades = np.bincount([join.grade for join in joins], minlength=len(VERDICTS)).tolist()
    verdicts = [badge(f"{missed} of {counted(len(asked), 'request')} missed", 2)] * bool(missed)
    verdicts += [badge("all that was asked is met", 0)] * bool(asked and not missed)
    verdicts += [
        badge(f"{counted(grades[2], 'rough join')}", 2) if grades[2] else Html(""),
        badge(f"{counted(grades[1], 'join')} may show", 1) if grades[1] else Html(""),
        badge(f"{counted(grades[0], 'clean join')}", 0) if grades[0] else Html(""),
    ]
    facts = [*length_facts(shown), pieces_played(result), f"foot slide {_slide(result.motion)}"]
    misses = [when for fit in asked for miss in fit.misses for when in _times(fit, miss, result)]
    data = preview_data(shown, result) | {
        "joins": sorted([round(join.quality.seconds, 4), join.grade] for join in joins),
        "misses": misses,
    }
    if isinstance(result, Matched) and result.decisions:
        data |= searches_data(result, shown)
    hint = "Click a miss to see it." * bool(missed)
    requests = tag("ul", *(_fit(fit, result) for fit in asked), class_="rows")
    titles = clip_titles(result.motion.labels.clips if result.motion.labels else ())
    listed = tag(
        "ol", *(_join(join, result.motion, titles) for join in joins), class_="rows scroll"
    )
    findings = [
        searches_section() if "searches" in data else None,
        section("asked", "What was asked", hint, requests) if asked else None,
        section("joins", "Joins, worst first", _JOINS, listed)
        if joins
        else section("joins", "Joins", "There are none: this is one piece."),
    ]
    return document(
        title or "Stitched motion", facts, verdicts, _body(result, data, findings), data
    )


def motion_report(
    motion: Motion, title: str | None, missing: Sequence[tuple[int, int]], notes: Sequence[str]
) -> str:
    tell("Reporting", 0, 2)
    found, fps = describe(motion, missing=missing), motion.fps
    faults = [(a, b, words) for kind, words in _FAULTS.items() for a, b in found[kind]]
    rows = (
        tag("li", _seeking(a / fps, tag("b", f"Frames {a}:{b}"), " ", words, kind="miss"))
        for a, b, words in faults
    )
    detected = [
        ("unit", f"{found['units']}, for {found['body_size']:.0%} of adult size"),
        ("up", found["up"]),
        ("floor", f"{found['floor']:z.2f} m"),
        ("foot slide", _slide(motion)),
        *found["roles"].items(),
    ]
    findings = [
        section("faults", "Faults", "Click one to see it.", tag("ul", *rows, class_="rows scroll"))
        if faults
        else section("faults", "Faults", "None were found."),
        section("notes", "Notes", "", bullets(notes)) if notes else None,
        section(
            "detected",
            "What was detected",
            "If any of it is wrong, give --units, --up or --rig.",
            table(("What", "Is"), detected),
        ),
    ]
    data = preview_data(motion) | {
        "joins": [],
        "misses": [[a / fps, b / fps] for a, b, _ in faults],
    }
    facts = [*length_facts(motion), counted(len(motion.skeleton), "joint")]
    glitches = len(found["glitches"])
    verdict = badge(f"{glitches or 'no'} glitch{'es' * (glitches != 1)}", 2 * bool(glitches))
    return document(title or "Motion", facts, [verdict], _body(motion, data, findings), data)


def _body(
    subject: Stitched | Motion, data: Mapping[str, object], findings: Sequence[Child]
) -> list[Html]:
    tell("Reporting", 1, 2)
    body = [tag("div", player(data), tag("div", *findings), class_="columns"), plots(subject)]
    tell("Reporting", 2, 2)
    return body


def _slide(motion: Motion) -> str:
    return f"{100 * foot_slide(motion).mean():.1f} cm/s"


def _seeking(seconds: float, *children: Child, kind: str) -> Html:
    return tag("button", *children, type="button", class_=kind, data_time=f"{seconds:.5f}")


def _fit(fit: Fit, result: Stitched) -> Html:
    worst = f", at worst {_figure(fit.worst)}" if fit.worst > fit.error else ""
    head = tag(
        "div",
        tag("b", tag("bdi", fit.name)),
        tag("span", f"off by {_figure(fit.error)} {fit.unit}{worst}", class_="figures"),
        badge("missed", 2) if fit.misses else badge("met", 0),
        class_="head",
    )
    misses = []
    for miss in fit.misses:
        # A sentence that begins with a name keeps its spelling.
        text = miss if miss.startswith(fit.name) else miss[:1].upper() + miss[1:]
        middles = [(start + stop) / 2 for start, stop in _times(fit, miss, result)]
        misses.append(
            _seeking(middles[0], text, kind="miss") if middles else tag("p", text, class_="miss")
        )
        if others := [_seeking(each, f"{each:.1f} s", kind="also") for each in middles[1:]]:
            misses.append(tag("p", "Also at ", *others, class_="others"))
    return tag("li", head, *misses, class_="fit")


def _times(fit: Fit, miss: str, result: Stitched) -> list[_Range]:
    """When a miss happens. Plans keep misses as sentences, so it is read from the words."""
    motion = result.motion
    ranges = [each for when in _WHEN.finditer(miss) for each in _RANGE.findall(when[0])]
    found = [(float(start), float(stop or start)) for start, stop in ranges]
    if not found and (where := _WHERE.search(miss)):
        place = np.array(where.groups(), float) @ motion.skeleton.space.ground_matrix
        found = [(int(rot.length(course_walked(motion) - place).argmin()) / motion.fps,) * 2]
    if not found:
        # A fit is named like "mark 1 place", and "mark 1 b" may be another mark.
        moments = sorted(moments_of(result.plan), key=lambda moment: -len(moment[0]))
        named = [(time, time) for name, time in moments if f"{fit.name} ".startswith(f"{name} ")]
        found = named[:1] or [(motion.seconds,) * 2] * (fit.name == "path end")
    return [(min(start, motion.seconds), min(stop, motion.seconds)) for start, stop in found]


def _join(join: Join, motion: Motion, names: Sequence[str]) -> Html:
    quality = join.quality
    figures = [
        f"pose gap {quality.distance_cm:.1f} cm",
        f"slide {quality.slide_cm:.1f} cm",
        f"jolt {max(quality.peak_acceleration - join.captured_peak, 0):.0f} m/s²",
    ]
    if join.probability is not None:
        chance = 100 * join.probability
        figures.insert(0, f"probability {'<0.01' if chance < 0.01 else _figure(chance)}%")
    before, after = (_source(motion, quality.frame - back, names) for back in (1, 0))
    head = tag(
        "span",
        tag("b", f"{quality.seconds:.2f} s"),
        tag("span", before, " → ", after, class_="sources"),
        badge(VERDICTS[join.grade], join.grade),
        class_="head",
    )
    told = tag("span", " ".join(join.faults), class_="why") if join.faults else None
    measured = tag("span", *(tag("span", text) for text in figures), class_="figures")
    return tag("li", _seeking(quality.seconds, head, told, measured, kind="join"))


def _source(motion: Motion, frame: int, names: Sequence[str]) -> Html | None:
    if (labels := motion.labels) is None:
        return None
    detail = " mirrored" * bool(labels.mirrored[frame]) + f" @{labels.source_frame[frame]:.0f}"
    return tag("span", tag("bdi", names[labels.source_clip[frame]]), tag("small", detail))


def _figure(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 1 else 2}f}"
