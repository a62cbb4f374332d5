"""Figures, tables and reports, to files and to the clipboard."""

# The least and the most pixels along a figure's side.
SIDES = (100, 8000)
