"""Parametric locomotion: gait cycles, blended by their parameters."""
