"""Generated demo clips."""
