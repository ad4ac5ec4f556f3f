"""The `motiondb` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and give its exit status."""
    from motiondb_cli.app import run

    return run(sys.argv[1:] if arguments is None else arguments)
