"""The manual's Markdown pages, found and typeset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QPalette,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
    QWindow,
)

from mapgui.bundled import RESOURCES

DOCS = RESOURCES.parent / "docs"
FIRST_PAGE = "index"
_WIDEST_PICTURE = 660


@dataclass(frozen=True)
class Page:
    name: str
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ").replace("`", "")


def read_pages() -> list[Page]:
    """The first page, then those it links to in that order, then the rest."""
    texts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(DOCS.glob("*.md"))}
    linked = re.findall(r"\(([\w-]+)\.md", texts.get(FIRST_PAGE, ""))
    return [Page(name, texts[name]) for name in dict.fromkeys([FIRST_PAGE, *linked, *texts]) if name in texts]


def typeset(page: Page, document: QTextDocument, palette: QPalette) -> None:
    feature = QTextDocument.MarkdownFeature
    document.setMarkdown(page.text, feature.MarkdownDialectGitHub | feature.MarkdownNoHTML)
    document.setDocumentMargin(18)
    document.setIndentWidth(22)
    for block in _blocks(document):
        _space(block, palette)
    for form in document.allFormats():
        if form.isImageFormat():
            _fit_picture(document, form.toImageFormat().name())
    document.markContentsDirty(0, document.characterCount())
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _rule(frame, palette)


def find_heading(document: QTextDocument, anchor: str) -> QTextBlock | None:
    """The heading that a link such as page.md#its-words means."""
    for block in _blocks(document):
        words = re.sub(r"[^\w -]", "", block.text().lower())
        if block.blockFormat().headingLevel() and words.replace(" ", "-") == anchor:
            return block
    return None


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return (document.findBlockByNumber(number) for number in range(document.blockCount()))


def _space(block: QTextBlock, palette: QPalette) -> None:
    form = block.blockFormat()
    if form.headingLevel():
        form.setTopMargin(20 if block.blockNumber() else 0)
        form.setBottomMargin(8)
    if _is_code(block):
        form.setTopMargin(0 if _is_code(block.previous()) else 10)
        form.setBottomMargin(0 if _is_code(block.next()) else 10)
        form.setBackground(palette.alternateBase())
        form.setNonBreakableLines(False)
    else:
        form.setLineHeight(3, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    QTextCursor(block).setBlockFormat(form)


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _fit_picture(document: QTextDocument, name: str) -> None:
    """Left to itself, Qt would show it at full size, or shrink it jaggedly."""
    picture, ratio = QImage(str(DOCS / name)), QWindow().devicePixelRatio()
    width = round(min(picture.width(), _WIDEST_PICTURE) * ratio)
    picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
    picture.setDevicePixelRatio(ratio)
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)


def _rule(table: QTextTable, palette: QPalette) -> None:
    form = table.format()
    form.setBorderCollapse(True)
    form.setBorder(0)
    form.setCellPadding(6)
    form.setTopMargin(6)
    form.setBottomMargin(10)
    table.setFormat(form)
    for row, column in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(row, column)
        look = cell.format().toTableCellFormat()
        look.setBottomBorder(1)
        look.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        look.setBottomBorderBrush(palette.mid())
        if row == 0:
            look.setBackground(palette.alternateBase())
        cell.setFormat(look)
