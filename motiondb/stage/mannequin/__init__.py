"""The body that motion is shown on when it has no character."""
