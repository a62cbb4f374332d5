"""Where the examples, fonts and icons are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# Installed, they are inside the package; in a checkout, beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def lesson_files() -> list[Path]:
    """In the order of a course."""
    return sorted((RESOURCES / "examples").glob("*.mapgui"))
