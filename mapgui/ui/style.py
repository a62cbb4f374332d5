"""One style (colours and scale) for window, projector and export."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from PySide6.QtGui import QColor, QFont

FONT_FAMILY = "Inter"
TEXT_PIXELS = 13

Ink = Literal[
    "paper", "panel", "border", "text", "muted", "prior", "likelihood", "posterior", "accent", "error"
]


@dataclass(frozen=True, eq=False)
class Theme:
    """Hues after Okabe and Ito's colour-blind-safe set, moved until text in them has a contrast of 4.5:1."""

    name: str
    paper: str
    panel: str
    border: str
    text: str
    muted: str
    prior: str
    likelihood: str
    posterior: str
    accent: str
    error: str
    # For groups, hypotheses and rival priors.
    series: tuple[str, ...]


LIGHT = Theme(
    "Light", paper="#ffffff", panel="#f4f5f7", border="#d0d4da", text="#1b1e23", muted="#585f6b",
    prior="#007a5a", likelihood="#b34d00", posterior="#0b5fa5", accent="#9c3d85", error="#b3261e",
    series=("#0b5fa5", "#b34d00", "#007a5a", "#9c3d85", "#7a6500", "#1b1e23", "#00748c", "#6a4fc4"),
)  # fmt: skip
DARK = Theme(
    "Dark", paper="#15181d", panel="#20242b", border="#414854", text="#eceef1", muted="#a6aeba",
    prior="#3ccf9f", likelihood="#f5a03c", posterior="#66b6f7", accent="#e796cf", error="#ff8a80",
    series=("#66b6f7", "#f5a03c", "#3ccf9f", "#e796cf", "#e6d84a", "#eceef1", "#5fd8e8", "#b4a2ff"),
)  # fmt: skip
HIGH_CONTRAST = Theme(
    "High contrast", paper="#000000", panel="#000000", border="#ffffff", text="#ffffff", muted="#e6e6e6",
    prior="#3dffb5", likelihood="#ffc233", posterior="#7cc8ff", accent="#ff9ee6", error="#ff9c94",
    series=("#7cc8ff", "#ffc233", "#3dffb5", "#ff9ee6", "#ffff66", "#ffffff", "#66ffff", "#c9b8ff"),
)  # fmt: skip
THEMES = {theme.name: theme for theme in (LIGHT, DARK, HIGH_CONTRAST)}


@dataclass(frozen=True)
class Style:
    theme: Theme = LIGHT
    scale: float = 1.0

    @property
    def line(self) -> float:
        """The height of a line of text, the unit of layout."""
        return 1.25 * TEXT_PIXELS * self.scale

    def colour(self, ink: Ink | int, opacity: float = 1.0) -> QColor:
        """A named ink, or the nth colour of the series."""
        series = self.theme.series
        return _colour(
            series[ink % len(series)] if isinstance(ink, int) else getattr(self.theme, ink), opacity
        )

    def font(self, size: float = 1.0, *, bold: bool = False) -> QFont:
        return _font(round(TEXT_PIXELS * size * self.scale), bold)


@lru_cache(maxsize=256)
def _colour(code: str, opacity: float) -> QColor:
    colour = QColor(code)
    colour.setAlphaF(opacity)
    return colour


@cache
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont(FONT_FAMILY)
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Unhinted text is equally wide on screen, in SVG and in PDF.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font
