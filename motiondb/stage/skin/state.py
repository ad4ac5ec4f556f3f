"""SkinState: how a face's skin is at one moment."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class SkinState:
    """What the surfaces whose material is `skin` are drawn with."""
