"""glTF 2.0: clips read from a character, and clips written into one."""
