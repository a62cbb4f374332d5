"""Dresses the application's widgets in a theme."""

import re
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from mapgui.bundled import RESOURCES
from mapgui.ui.style import DARK, HIGH_CONTRAST, LIGHT, Style, Theme


def system_theme() -> Theme:
    hints = QApplication.styleHints()
    if hints.accessibility().contrastPreference() == Qt.ContrastPreference.HighContrast:
        return HIGH_CONTRAST
    return DARK if hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT


def load_look() -> None:
    for font in (RESOURCES / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(font))
    QApplication.setStyle("Fusion")
    QApplication.setFont(Style().font())


def apply_theme(theme: Theme) -> None:
    app, sheet = QApplication.instance(), style_sheet(Style(theme))
    if isinstance(app, QApplication) and sheet != app.styleSheet():
        app.setPalette(palette(theme))
        app.setStyleSheet(sheet)


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    colours = QPalette(QColor(theme.paper), QColor(theme.panel))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.paper, (role.Base, role.HighlightedText, role.ToolTipBase)),
        (theme.panel, (role.AlternateBase,)),
        (theme.posterior, (role.Highlight, role.Accent, role.Link)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.border, (role.Mid,)),
    ):
        for each in roles:
            colours.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, _faint(theme))
    return colours


def _faint(theme: Theme) -> QColor:
    return Style(theme).colour("muted", 0.6)


def style_sheet(style: Style) -> str:
    """resources/style.qss, in the theme's colours and with every length scaled."""
    source = (RESOURCES / "style.qss").read_text(encoding="utf-8")
    # Hairlines stay hairlines.
    scaled = re.sub(r"\b(?!1px)(\d+)px", lambda length: f"{round(int(length[1]) * style.scale)}px", source)
    faint = _faint(style.theme).name(QColor.NameFormat.HexArgb)
    return Template(scaled).substitute(vars(style.theme), faint=faint, icons=(RESOURCES / "icons").as_posix())
