"""The main window: open documents in tabs, under one set of menus."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent, QUndoGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget, QWidget

from mapgui.model.caching import forget_all_but
from mapgui.model.document import Document
from mapgui.model.presets import starting_document
from mapgui.ui.banner import Banner
from mapgui.ui.controller import as_message
from mapgui.ui.fields import plain_tooltip, without_mnemonic
from mapgui.ui.files import filing
from mapgui.ui.files.recovery import Keeper, Slot
from mapgui.ui.menus import Menus
from mapgui.ui.page import Page
from mapgui.ui.style import THEMES, Style
from mapgui.ui.theme import apply_theme, system_theme

_TITLE_BAR = 40
_LONGEST_TAB = 28


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_TAB else name[: _LONGEST_TAB - 1].rstrip() + "…"


class MainWindow(QMainWindow):
    look_changed = Signal()
    page_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Style()
        self.pages: list[Page] = []
        self._keepers: dict[Page, Keeper] = {}
        self._welcome: Page | None = None
        self.history: QUndoGroup = QUndoGroup(self)
        self.tabs = QTabWidget(tabsClosable=True, documentMode=True, tabBarAutoHide=True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.tabBar().setAccessibleName("Documents")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.currentChanged.connect(self._follow_page)
        self.tabs.tabCloseRequested.connect(lambda index: self.close_page(self.pages[index]))
        self.setCentralWidget(self.tabs)
        self.menus = Menus(self)
        self.banner = Banner(self)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1280, 720)
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.screen().availableGeometry().height() < self.height() + _TITLE_BAR:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        QApplication.styleHints().colorSchemeChanged.connect(self.follow_theme)
        self.follow_theme()

    @property
    def page(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    def ensure_page(self) -> Page:
        if not self.pages:
            self._welcome = self.add_page(starting_document())
        return self.page

    def add_page(
        self, document: Document, path: Path | None = None, recovered_from: Slot | None = None
    ) -> Page:
        page = Page(document, self.look, self.menus.data_actions)
        controller = page.controller
        controller.path = path
        if recovered_from:
            controller.stored = None
        self._keepers[page] = Keeper(
            controller,
            recovered_from,
            lambda error: self.report_error(error, "No safety copy could be kept, so save often."),
        )
        self.history.addStack(controller.undo_stack)
        controller.changed.connect(self._show_titles)
        self.pages.append(page)
        self.tabs.addTab(page, "")
        self.show_page(page)
        welcome, self._welcome = self._welcome, None
        if welcome in self.pages and not welcome.controller.undo_stack.count():
            self._remove(welcome)
        return page

    def show_page(self, page: Page) -> None:
        self.tabs.setCurrentWidget(page)

    def close_page(self, page: Page) -> None:
        if filing.may_close(self, page):
            self._remove(page)
            self.ensure_page()

    def report_error(self, error: Exception, context: str = "") -> None:
        self.banner.tell(f"{context} {as_message(error)}".strip(), error=True)

    def follow_theme(self) -> None:
        self.look = Style(THEMES.get(str(QSettings().value("theme"))) or system_theme())
        apply_theme(self.look.theme)
        for page in self.pages:
            page.stage.set_look(self.look)
        self.look_changed.emit()

    def take_in(self, content: QMimeData) -> None:
        """Dropped or pasted files, or cells copied from a spreadsheet."""
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        for path in paths:
            filing.open_path(self, path)
        if paths:
            return
        if not content.text().strip():
            self.banner.tell("There is no text or file to take data from.", briefly=True)
            return
        from mapgui.ui.data.importing import import_text

        import_text(self, self.page.controller, content.text())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        # A copy, whatever was proposed: after a move, the source would delete the user's original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.take_in(event.mimeData())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(filing.may_close(self, page) for page in self.pages):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child.isWindow():
                child.close()
        while self.pages:
            self._remove(self.pages[-1])

    def _remove(self, page: Page) -> None:
        self._keepers.pop(page).discard()
        page.controller.changed.disconnect(self._show_titles)
        index = self.pages.index(page)
        self.pages.remove(page)
        self.tabs.removeTab(index)
        page.close_down()
        page.deleteLater()
        forget_all_but(each.controller.document.data for each in self.pages)

    def _follow_page(self) -> None:
        if self.pages:
            self.history.setActiveStack(self.page.controller.undo_stack)
            self._show_titles()
            self.page_changed.emit()

    def _show_titles(self) -> None:
        for index, page in enumerate(self.pages):
            text = without_mnemonic(_shortened(page.name)) + " •" * page.controller.modified
            if text != self.tabs.tabText(index):
                self.tabs.setTabText(index, text)
                self.tabs.setTabToolTip(index, plain_tooltip(str(page.controller.path or page.name)))
        # Qt reads [*] as the place for its own mark, and a doubled one as text.
        self.setWindowTitle(f"{self.page.name.replace('[*]', '[*][*]')}[*] — mapgui")
        self.setWindowModified(self.page.controller.modified)
