"""An offline browser of the manual."""

from pathlib import PurePosixPath

from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

from mapgui.ui.desktop.dialogs import contents_list, show_dialog, side_by_side
from mapgui.ui.desktop.manual import find_heading, read_pages, typeset
from mapgui.ui.fields import plain_label


def show_help(parent: QWidget | None, page: str = "") -> QDialog:
    """`page` is a name such as "data" or "data#its-heading". A window has one Help, which is used again."""
    browser = parent.findChild(HelpBrowser) if parent else None
    dialog = browser.window() if browser else None
    if not (browser and isinstance(dialog, QDialog) and dialog.isVisible()):
        browser = HelpBrowser()
        dialog = show_dialog(parent, "mapgui Help", [browser])
    browser.follow(QUrl(page))
    dialog.raise_()
    dialog.activateWindow()
    return dialog


class HelpBrowser(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._pages = read_pages()
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents = contents_list("Pages", [page.title for page in self._pages])
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Page")
        self.note = plain_label(role="hint", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(side_by_side(self.contents, self.text), stretch=1)
        layout.addWidget(self.note)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.currentRowChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self.follow)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)

    def follow(self, link: QUrl) -> None:
        """Go to a page of the manual. Any other address is only shown."""
        names = [page.name for page in self._pages]
        name = PurePosixPath(link.path()).stem
        self.search.clear()
        if link.host() or (name and name not in names):
            self.contents.setCurrentRow(max(self.contents.currentRow(), 0))
            self._say(f"That is outside the manual: {link.toString()}")
            return
        self.contents.setCurrentRow(names.index(name) if name else max(self.contents.currentRow(), 0))
        if link.hasFragment() and (heading := find_heading(self.text.document(), link.fragment())):
            top = self.text.document().documentLayout().blockBoundingRect(heading).top()
            self.text.verticalScrollBar().setValue(round(top))

    def _show_page(self, row: int) -> None:
        typeset(self._pages[row], self.text.document(), self.palette())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self._say("")

    def _filter(self, words: str) -> None:
        rows = [row for row, page in enumerate(self._pages) if words.lower() in page.text.lower()]
        for row in range(len(self._pages)):
            self.contents.setRowHidden(row, row not in rows)
        self._say("" if rows else f"No page has “{words}”.")
        if words and rows:
            self._find_on(self.contents.currentRow() if self.contents.currentRow() in rows else rows[0])

    def _find_next(self) -> None:
        rows = [row for row in range(len(self._pages)) if not self.contents.isRowHidden(row)]
        if self.search.text() and rows and not self.text.find(self.search.text()):
            self._find_on(next((row for row in rows if row > self.contents.currentRow()), rows[0]))

    def _find_on(self, row: int) -> None:
        self.contents.setCurrentRow(row)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self.search.text())

    def _say(self, note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))
