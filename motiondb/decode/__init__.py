"""Queries: constraints, and the decoders that meet them."""
