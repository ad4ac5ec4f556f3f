"""The offline build: from motion files to a database."""

from motiondb_preprocessing.building import build

__all__ = ["build"]
