"""The commands gathered into one program, and how a failure reaches the user."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import typer

from motiondb.errors import MotiondbError
from motiondb_cli import console, usage
from motiondb_cli.commands import (
    batch,
    blend,
    build,
    convert,
    curves,
    datasets,
    demo,
    info,
    layer,
    match,
    play,
    plot,
    query,
    render,
    stitch,
    studio,
)
from motiondb_cli.helping import Command, Group


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"motiondb {version('motiondb')}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn a folder of motion capture into new animation.

    Each command has its own --help. Start with the demo.

    Examples:
      motiondb demo
      motiondb build mocap/ --mirror -o db.h5
    """


@cache
def program() -> Any:
    app = typer.Typer(
        cls=Group,
        callback=_top,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in (
        *(demo.demo, build.build, info.info, query.query, match.match, blend.blend, layer.layer),
        *(stitch.stitch, batch.batch, convert.convert, curves.curves, plot.plot, render.render),
        *(play.play, studio.studio),
    ):
        app.command(cls=Command)(command)
    app.add_typer(datasets.datasets)
    top = typer.main.get_command(app)
    for one in commands_below(top).values():
        for parameter in one.params:
            parameter.callback = parameter.callback or usage.sensible
    return top


def commands_below(group: Any, name: str = "motiondb") -> dict[str, Any]:
    """It and each command in it, by the words that call it, like "motiondb datasets fetch"."""
    found = {name: group}
    for word, command in getattr(group, "commands", {}).items():
        found |= commands_below(command, f"{name} {word}")
    return found


def _command_named(arguments: Sequence[str]) -> str:
    """The words that begin a command line."""
    line = " ".join(["motiondb", *arguments, ""])
    return max((name for name in commands_below(program()) if line.startswith(f"{name} ")), key=len)


def run(arguments: Sequence[str], *, own_process: bool = False) -> int:
    """0 on success, 1 for bad input or a failed job, and 2 for bad usage."""
    try:
        with console.session(own_process=own_process):
            status = program().main(
                list(arguments or ["--help"]), "motiondb", standalone_mode=False
            )
            sys.stdout.flush()
        return int(status or 0)
    except MotiondbError as error:
        console.complain(str(error))
    except typer.TyperException as error:
        console.complain(f"{usage.cause_of(error)} See `{_command_named(arguments)} --help`.")
        return 2
    except MemoryError:
        console.complain("there is not enough memory. Ask for less at a time.")
    except BrokenPipeError:  # as in `motiondb info | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:  # such as a name that is too long even to look for
        console.complain(
            f"{error.filename or 'a file'}: {error.strerror}. Check its name and folder."
        )
    except (KeyboardInterrupt, typer.Abort):
        return 130
    return 1
