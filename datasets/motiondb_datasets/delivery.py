"""Filling the user's folder without losing anything that they wrote there."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from motiondb.errors import warn
from motiondb.files import read_bytes, read_text, replacing, write_text
from motiondb_datasets.catalogue import Dataset
from motiondb_datasets.cmu import Trial, tags

_HEADER = "clip,tags"


def deliver(path: Path, data: bytes, overwrite: bool) -> bool:
    """False if a different file is there, and stays."""
    if path.is_file():
        if path.stat().st_size == len(data) and read_bytes(path) == data:
            return True
        if not overwrite:
            return False
    with replacing(path) as draft:
        draft.write_bytes(data)
    return True


def write_credit(folder: Path, dataset: Dataset) -> Path:
    path = folder / f"CREDIT-{dataset.name}.txt"
    write_text(path, f"{dataset.title}\n\n{dataset.credit}\n\n{dataset.terms}\n")
    return path


def write_labels(folder: Path, dataset: Dataset, index: Mapping[Trial, str]) -> Path | None:
    """Tags for every described trial in the folder, also those of earlier runs."""
    rows = {t: f"{t.stem},{' '.join(words)}" for t in sorted(index) if (words := tags(index[t]))}
    present = [trial for trial in rows if (folder / trial.name).is_file()]
    if not present:
        return None
    path = folder / "labels.csv"
    if path.exists():
        text = read_text(path)
        header, *lines = text.splitlines() or [""]
        if header != _HEADER or not set(lines) <= set(rows.values()):
            if all(trial.stem in text for trial in present):
                return None
            own, path = path, folder / f"labels-{dataset.name}.csv"
            warn(f"this has rows of your own, so it stays. Copy new ones from {path.name}.", own)
    write_text(path, "".join(f"{line}\n" for line in (_HEADER, *map(rows.get, present))))
    return path
