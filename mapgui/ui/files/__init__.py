"""Opening, saving and closing documents so that no work is lost."""
