"""The built-in person: a clothed body for any human skeleton, with the head on it."""
