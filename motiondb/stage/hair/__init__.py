"""Hair as guide strands, with their styles and their physics."""
