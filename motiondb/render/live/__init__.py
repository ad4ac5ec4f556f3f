"""A window in which a character is steered."""
