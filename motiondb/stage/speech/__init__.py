"""What a character says: its sound, its phonemes, and the lips that form them."""
