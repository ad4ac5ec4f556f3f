"""The studio's own HTML. viser shows HTML as it is, so it is all made by `tag`, which escapes."""

from __future__ import annotations

import json

import viser

from motiondb.diagnostics.web.markup import Child, Html, tag

__all__ = ["Child", "Html", "Slot", "button", "heading", "hint", "row", "tag"]


class Slot:
    """A place in the panel whose HTML can be replaced."""

    def __init__(self, gui: viser.GuiApi) -> None:
        self._handle = gui.add_html("")

    def show(self, *children: Child) -> None:
        self.fill(tag("div", *children, class_="studio") if any(children) else Html(""))

    def fill(self, html: Html) -> None:
        if self._handle.content != html.text:
            self._handle.content = html.text


def button(
    label: Child, *action: object, pressed: bool | None = None, kind: str | None = None
) -> Html:
    """`action` is a verb and its arguments. The verb "ban" calls a method `do_ban`."""
    state = None if pressed is None else str(pressed).lower()
    return tag("button", label, data_do=json.dumps(action), aria_pressed=state, class_=kind)


def row(left: str, right: str, *action: object, pressed: bool | None = None) -> Html:
    both = Html(tag("bdi", left).text + tag("span", right).text)
    return button(both, *action, pressed=pressed, kind="row")


def heading(text: str) -> Html:
    return tag("h3", text)


def hint(*text: Child) -> Html:
    return tag("p", *text, class_="soft")
