"""Dresses the application's widgets in a theme."""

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
        colours.setColor(QPalette.ColorGroup.Disabled, each, Style(theme).colour("muted", 0.6))
    return colours


def style_sheet(style: Style) -> str:
    """Widgets choose their look through the properties `role` and `invalid`."""
    t = style.theme
    arrow = (RESOURCES / "icons" / "arrow-down.svg").as_posix()

    def px(length: float) -> str:
        return f"{round(length * style.scale)}px"

    return f"""
    QLabel[role="heading"], QLabel[role="prior"], QLabel[role="likelihood"], QLabel[role="posterior"]
        {{ font-size: {px(15)}; font-weight: 600; }}
    QLabel[role="prior"] {{ color: {t.prior}; }}
    QLabel[role="likelihood"] {{ color: {t.likelihood}; }}
    QLabel[role="posterior"] {{ color: {t.posterior}; }}
    QLabel[role="hint"] {{ color: {t.muted}; }}
    QLabel[role="error"] {{ color: {t.error}; }}
    QWidget[role="paper"] {{ background: {t.paper}; }}
    QFrame[role="notice"] {{ background: {t.panel}; border: 1px solid {t.border}; border-radius: {px(6)}; }}
    QFrame[role="notice"][invalid="true"] {{ border-color: {t.error}; }}
    QLineEdit, QPlainTextEdit, QPushButton, QComboBox {{
        background: {t.paper}; color: {t.text}; border: 1px solid {t.border}; border-radius: {px(5)};
        padding: {px(4)} {px(7)};
    }}
    QPushButton {{ padding: {px(5)} {px(10)}; }}
    QPushButton:hover, QComboBox:hover {{ border-color: {t.muted}; }}
    QPushButton:pressed, QPushButton:checked {{ background: {t.panel}; border-color: {t.muted}; }}
    QPushButton:disabled, QLineEdit:disabled, QComboBox:disabled {{ color: {t.muted}; background: {t.panel}; }}
    QLineEdit:focus, QPlainTextEdit:focus, QPushButton:focus, QComboBox:focus {{ border-color: {t.posterior}; }}
    QPushButton[role="primary"] {{ background: {t.posterior}; color: {t.paper}; border-color: {t.posterior}; font-weight: 600; }}
    QPushButton[role="primary"]:focus {{ border-color: {t.text}; }}
    QPushButton[role="primary"]:disabled {{ color: {t.muted}; background: {t.panel}; border-color: {t.border}; }}
    QPushButton[role="quiet"], QComboBox[role="quiet"], QPushButton[role="part"]
        {{ background: transparent; border-color: transparent; color: {t.muted}; padding: {px(1)} {px(6)}; }}
    QPushButton[role="part"] {{ padding: {px(3)} {px(10)}; }}
    QPushButton[role="quiet"]:hover, QComboBox[role="quiet"]:hover, QPushButton[role="part"]:hover,
    QPushButton[role="quiet"]:checked {{ border-color: {t.border}; color: {t.text}; }}
    QPushButton[role="part"]:checked {{ background: {t.panel}; border-color: {t.border}; color: {t.text}; }}
    QPushButton[role="quiet"]:focus, QComboBox[role="quiet"]:focus, QPushButton[role="part"]:focus
        {{ border-color: {t.posterior}; }}
    QTableView {{ background: {t.paper}; border: 1px solid {t.border}; gridline-color: {t.border}; }}
    QHeaderView {{ background: {t.panel}; }}
    QHeaderView::section, QTableCornerButton::section {{
        background: {t.panel}; color: {t.muted}; padding: {px(2)} {px(5)};
        border: none; border-bottom: 1px solid {t.border}; border-right: 1px solid {t.border};
    }}
    QScrollBar {{ background: {t.panel}; border: none; }}
    QScrollBar:vertical {{ width: {px(10)}; }}
    QScrollBar:horizontal {{ height: {px(10)}; }}
    QScrollBar::handle {{ background: {t.border}; border-radius: {px(3)}; margin: {px(2)}; min-width: {px(6)}; }}
    QScrollBar::handle:vertical {{ min-height: {px(24)}; }}
    QScrollBar::handle:horizontal {{ min-width: {px(24)}; }}
    QScrollBar::handle:hover {{ background: {t.muted}; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QTabWidget::pane {{ border: none; }}
    QToolBar QToolButton::menu-indicator {{ image: none; }}
    QLineEdit[invalid="true"], QPlainTextEdit[invalid="true"], QComboBox[invalid="true"], QTableView[invalid="true"]
        {{ border: 2px solid {t.error}; }}
    QLineEdit[invalid="true"], QPlainTextEdit[invalid="true"] {{ padding: {px(3)} {px(6)}; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: {px(20)}; }}
    QComboBox::down-arrow {{ image: url("{arrow}"); width: {px(10)}; height: {px(10)}; }}
    QSlider:horizontal {{ min-height: {px(20)}; }}
    QSlider::groove:horizontal {{ height: {px(4)}; background: {t.border}; border-radius: {px(2)}; }}
    QSlider::sub-page:horizontal {{ background: {t.muted}; border-radius: {px(2)}; }}
    QSlider[role="prior"]::sub-page:horizontal {{ background: {t.prior}; }}
    QSlider[role="likelihood"]::sub-page:horizontal {{ background: {t.likelihood}; }}
    QSlider::handle:horizontal {{
        width: {px(14)}; margin: {px(-6)} 0; border-radius: {px(7)}; background: {t.paper}; border: 1px solid {t.muted};
    }}
    QSlider::handle:horizontal:focus {{ background: {t.posterior}; border-color: {t.posterior}; }}
    QToolBar {{ background: {t.paper}; border: none; border-bottom: 1px solid {t.border}; padding: 3px 6px; spacing: 2px; }}
    QToolBar QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 6px; }}
    QToolBar QToolButton:hover {{ background: {t.panel}; border-color: {t.border}; }}
    QToolBar::separator {{ background: {t.border}; width: 1px; margin: 6px; }}
    QMenuBar {{ background: {t.paper}; }}
    QTabBar::tab {{ color: {t.muted}; padding: {px(6)} {px(12)}; border: none; border-bottom: {px(2)} solid transparent; }}
    QTabBar::tab:hover {{ color: {t.text}; }}
    QTabBar::tab:selected {{ color: {t.text}; border-bottom-color: {t.posterior}; }}
    QTabBar::tab:selected:focus {{ color: {t.posterior}; }}
    QToolTip {{ color: {t.text}; background: {t.paper}; border: 1px solid {t.border}; }}
    """
