"""A small library of motion that is generated in code, for demos and as tests' known answers."""

from motiondb_datasets.library import demo_clips, gait, write_demo_clips
from motiondb_datasets.performance import GeneratedClip

__all__ = ["GeneratedClip", "demo_clips", "gait", "write_demo_clips"]
