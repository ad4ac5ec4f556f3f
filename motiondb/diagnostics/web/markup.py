"""HTML in which every plain string is text, and a report's small parts."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from motiondb.diagnostics.wording import printable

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


def _escaped(text: str) -> str:
    return html.escape(text if text.isprintable() else printable(text))
