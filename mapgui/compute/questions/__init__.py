"""How probable a condition is, before and after the data."""
