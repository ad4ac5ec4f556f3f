"""Animation layers: sources combined by masks, projected onto capture, and solved by IK."""
