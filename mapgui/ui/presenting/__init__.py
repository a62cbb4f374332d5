"""Full screen for a projector, driven by a remote and single keys."""
