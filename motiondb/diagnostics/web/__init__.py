"""The HTML report: its sections, its preview, and the style and scripts that it embeds."""
