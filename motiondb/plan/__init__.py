"""Edit lists: which frames play when, and what they should hit."""
