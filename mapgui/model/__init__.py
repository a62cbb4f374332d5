"""What the user said: the immutable document, its expressions, presets and storage."""
