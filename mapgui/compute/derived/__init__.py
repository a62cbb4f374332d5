"""Functions of the unknowns, each with its own curves and estimates."""
