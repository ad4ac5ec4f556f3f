"""Steering characters in real time, by motion matching."""
