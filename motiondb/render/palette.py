"""The colours that pictures and plots share. Left and right differ for colour-blind eyes too."""

PAPER = "#ffffff"
INK = "#2b3440"
MUTED = "#6b7684"
FAINT = "#e4e8ed"
LEFT = "#1f7ac4"
RIGHT = "#ef7d22"
BODY = "#465262"
