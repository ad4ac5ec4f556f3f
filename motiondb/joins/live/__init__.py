"""Joins that use nothing from the future: one pose at a time, for any number of characters."""
