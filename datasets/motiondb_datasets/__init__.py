"""Motion to start from: a small library that is generated in code, and public capture."""

from motiondb_datasets.catalogue import Dataset, list_datasets
from motiondb_datasets.fetching import Fetched, fetch
from motiondb_datasets.library import demo_clips, gait, write_demo_clips
from motiondb_datasets.performance import GeneratedClip

__all__ = [
    "Dataset",
    "Fetched",
    "GeneratedClip",
    "demo_clips",
    "fetch",
    "gait",
    "list_datasets",
    "write_demo_clips",
]
