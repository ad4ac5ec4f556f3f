"""How a command's help is laid out."""

from __future__ import annotations

import inspect
from typing import Any

from typer.core import TyperCommand, TyperGroup

_EXAMPLES = "\n\nExamples:\n"  # in a command's docstring, above a command line on each line


def _write_help(command: TyperCommand | TyperGroup, context: Any, formatter: Any) -> None:
    """Examples come last and are never wrapped, so that they can be pasted."""
    text, _, examples = inspect.cleandoc(command.help or "").partition(_EXAMPLES)
    command.format_usage(context, formatter)
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(text)
    command.format_options(context, formatter)
    with formatter.section("Examples"):
        formatter.write("".join(f"  {line.strip()}\n" for line in examples.splitlines()))


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter)


class Command(TyperCommand):
    """Its options are in sections, and its arguments are shown without their Python types."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (one for one in self.params if one.param_type_name == "argument")
        return [
            "[OPTIONS]",
            *(f"{a.metavar}" if a.required else f"[{a.metavar}]" for a in arguments),
        ]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        parameters: list[Any] = self.get_params(ctx)
        for one in parameters:
            if one.param_type_name == "argument":
                sections.setdefault("Arguments", []).append((one.metavar, one.help))
            else:
                flag, text = one.get_help_record(ctx)
                title = one.rich_help_panel or "Options"
                sections.setdefault(title, []).append((flag, text.replace("  [", " [")))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)
