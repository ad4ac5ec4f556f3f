"""The `motiondb` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and give its exit status. With none, this process is the program."""
    if arguments is None:
        try:
            from motiondb_cli.process import run_as_program

            return run_as_program(sys.argv[1:])
        except KeyboardInterrupt:
            return 130
    from motiondb_cli.app import run

    return run(arguments)
