"""The page around a report's sections, with its style, its scripts and its plots."""

from __future__ import annotations

import hashlib
import io
import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files

from motiondb.diagnostics.page import heading_inches
from motiondb.diagnostics.plotting import Subject, figure_of, save_figure
from motiondb.diagnostics.web.markup import Child, Html, section, tag

PLOT_ZOOM = 1.3  # sharper on a dense screen, and larger
SCRIPTS = ("figure.js", "stage.js", "timeline.js", "searches.js", "player.js")


def plots(subject: Subject) -> Html:
    """As a picture, whose size does not grow with the subject."""
    from PIL import Image

    drawn, small = io.BytesIO(), io.BytesIO()
    save_figure(figure := figure_of(subject), drawn, ".png", PLOT_ZOOM)
    top = round(heading_inches(figure) * PLOT_ZOOM * figure.dpi)  # the report has its own heading
    with Image.open(drawn) as picture:
        panels = picture.crop((0, top, *picture.size)).convert("RGB")
    panels.save(small, "WEBP", lossless=True, quality=20, method=1)
    width, height = panels.size
    source = f"data:image/webp;base64,{b64encode(small.getvalue()).decode()}"
    image = tag("img", src=source, width=width, height=height, alt="The diagnostic plots")
    return section("plots", "Plots", "", tag("div", image, class_="wide", tabindex=0))


def document(
    title: str,
    facts: Sequence[str],
    verdicts: Sequence[Html],
    body: Sequence[Child],
    data: Mapping[str, object] | None = None,
) -> str:
    """The whole page. It runs the preview's scripts if it has their `data`."""
    style = _asset("report.css")
    script = "".join(map(_asset, SCRIPTS)) if data else ""
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; "
        + f"script-src {_digest(script)}; " * bool(script)
        + "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · motiondb report"),
        tag("link", rel="icon", href="data:,"),
        tag("style", Html(style)),
    )
    header = tag(
        "header",
        tag("div", tag("h1", title), tag("p", " · ".join(facts), class_="hint")),
        tag("p", *verdicts, id="verdicts"),
    )
    # With no "<" in it, no name can end the element or open a comment.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    scripts = [tag("script", Html(text), type="application/json", id="data")]
    scripts.append(tag("script", Html(script), type="module"))
    page = tag("body", header, tag("main", *body), *(scripts if data else ()))
    return f"<!doctype html>\n{tag('html', head, page, lang='en').text}\n"


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
