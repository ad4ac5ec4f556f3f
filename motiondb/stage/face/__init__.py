"""A head that is generated in code, and what moves its morph targets."""
