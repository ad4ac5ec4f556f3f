"""Skeletons, poses over time, and what can be worked out from them alone."""
