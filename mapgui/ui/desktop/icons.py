"""Turns the SVG icon into the formats that Windows and macOS want."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader


def write_icon(source: Path, target: Path, pixels: int) -> None:
    """The target's suffix, .ico or .icns, chooses the format."""
    reader = QImageReader(str(source))
    reader.setScaledSize(QSize(pixels, pixels))
    target.parent.mkdir(parents=True, exist_ok=True)
    if not reader.read().save(str(target)):
        raise OSError(0, f"{target.name} could not be written")
