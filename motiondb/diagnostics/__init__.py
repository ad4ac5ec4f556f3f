"""Measures and plots that explain a database, a plan or a motion."""
