import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QPalette, QTextDocument
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from mapgui.ui.desktop import manual
from mapgui.ui.desktop.about import show_about
from mapgui.ui.desktop.help import HelpBrowser, show_help


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


@pytest.fixture
def browser(parent, tmp_path, monkeypatch):
    (tmp_path / "index.md").write_text(
        "# Manual\n\n[Urns](urns.md#far-down) [Web](https://example.org/urns.md)"
    )
    (tmp_path / "urns.md").write_text(
        "# Urns\n\n" + "Balls.\n\n" * 80 + "## Far down\n\n" + "red<b>\n\n" * 80
    )
    (tmp_path / "coins.md").write_text("# Coins\n\nA red coin.")
    monkeypatch.setattr(manual, "DOCS", tmp_path)
    return show_help(parent).findChild(HelpBrowser)


def click_on(qtbot, browser, words):
    cursor = browser.text.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    qtbot.mouseClick(browser.text.viewport(), Qt.LeftButton, pos=browser.text.cursorRect(cursor).center())


def test_pages_are_listed_as_the_first_one_links_to_them(browser):
    assert [browser.contents.item(row).text() for row in range(3)] == ["Manual", "Urns", "Coins"]


def test_a_link_leads_to_its_heading(qtbot, browser):
    click_on(qtbot, browser, "Urns")
    assert browser.text.cursorForPosition(QPoint(30, 8)).block().text() == "Far down"
    assert "red<b>" in browser.text.toPlainText()


def test_a_web_address_is_shown_and_not_opened(qtbot, browser):
    click_on(qtbot, browser, "Web")
    assert browser.contents.currentItem().text() == "Manual"
    assert "https://example.org/urns.md" in browser.note.text()


def test_search_hides_pages_without_the_words_and_marks_them(qtbot, browser):
    qtbot.keyClicks(browser.search, "RED C")
    assert [browser.contents.isRowHidden(row) for row in range(3)] == [True, True, False]
    assert browser.text.textCursor().selectedText() == "red c"
    qtbot.keyClick(browser.search, Qt.Key_Return)
    assert browser.isVisible()
    qtbot.keyClicks(browser.search, "x")
    assert "No page" in browser.note.text()


def test_a_window_has_one_help(parent, browser):
    assert show_help(parent, "coins") is browser.window()
    assert browser.contents.currentItem().text() == "Coins"


def test_every_link_in_the_manual_leads_somewhere(qapp):
    pages = {page.name: page for page in manual.read_pages()}
    for page in pages.values():
        assert page.text.startswith("# "), page.name
        for link in map(QUrl, re.findall(r"\]\((?!http)([^) ]+)\)", page.text)):
            target = manual.DOCS / (link.path() or f"{page.name}.md")
            assert target.exists(), (page.name, link)
            if link.hasFragment() and target.stem in pages:
                document = QTextDocument()
                manual.typeset(pages[target.stem], document, QPalette())
                assert manual.find_heading(document, link.fragment()), (page.name, link)


def test_about_shows_each_licence(parent):
    dialog = show_about(parent)
    names, text = dialog.findChild(QListWidget), dialog.findChild(QPlainTextEdit)
    assert "The mapgui authors" in text.toPlainText()
    for name, words in (("LGPL-3.0", "LESSER GENERAL PUBLIC"), ("Inter", "Open Font License")):
        names.setCurrentItem(names.findItems(name, Qt.MatchExactly)[0])
        assert words in text.toPlainText()
