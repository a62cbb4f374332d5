"""Getting data in: the import preview, the data table and simulation."""
