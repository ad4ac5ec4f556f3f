"""Characters who carry out a script, step by step."""
