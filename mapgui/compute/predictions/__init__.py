"""What the next observation may be, before and after the data."""
