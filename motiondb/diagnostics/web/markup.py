"""HTML in which every plain string is text, and the document around a report's sections."""

from __future__ import annotations

import hashlib
import html
import io
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from motiondb.diagnostics.page import heading_inches, printable
from motiondb.diagnostics.plotting import Subject, figure_of, save_figure

PLOT_ZOOM = 1.3  # sharper on a dense screen, and larger
SCRIPTS = ("figure.js", "stage.js", "timeline.js", "searches.js", "player.js")
_VOID = {"img", "input", "meta", "link"}


@dataclass(frozen=True)
class Html:
    """Markup that is ready. It is no str, so that it cannot be mixed with a name unescaped."""

    text: str


Child = Html | str | None


def tag(name: str, /, *children: Child, **attributes: object) -> Html:
    """`class_` gives class, and `data_time` data-time. An attribute that is None is left out."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(c.text if isinstance(c, Html) else _escaped(c) for c in children if c)
    return Html(f"<{name}{listed}>" + ("" if name in _VOID else f"{inner}</{name}>"))


def section(name: str, title: str, hint: str, *children: Child) -> Html:
    hinted = tag("p", hint, class_="hint") if hint else None
    return tag("section", tag("h2", title), hinted, *children, id=name)


def badge(text: str, grade: int) -> Html:
    """`grade` is 0 for good, 1 for doubtful and 2 for bad."""
    return tag("span", text, class_=f"badge grade{int(grade)}")


def bullets(items: Iterable[Child], kind: str | None = None) -> Html:
    return tag("ul", *(tag("li", item) for item in items), class_=kind)


def table(heads: Sequence[str], rows: Iterable[Sequence[Child]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", text, scope="col") for text in heads)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="scroll", tabindex=0)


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


def _escaped(text: str) -> str:
    return html.escape(text if text.isprintable() else printable(text))


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
