"""The steps that a lecturer would write on the board, with this document's numbers."""
