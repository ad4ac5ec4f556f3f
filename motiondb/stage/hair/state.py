"""Strands: how a head's hair is at one moment."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Strands:
    """Guide strands in the world."""
