"""From a document to an immutable report, with NumPy and SciPy only."""
