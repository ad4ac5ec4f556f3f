"""Emotions, and what they do to the skin: flushes, tears and sweat."""
