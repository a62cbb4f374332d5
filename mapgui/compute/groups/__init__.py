"""A posterior for each label of a column, and how they compare."""
