"""One document as the audience sees it: a title, a view and a strip of sliders."""

from itertools import product

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from mapgui.ui.export.figures import group_title
from mapgui.ui.fields import plain_label
from mapgui.ui.page import Page
from mapgui.ui.panels import Caption
from mapgui.ui.presenting.strip import Strip
from mapgui.ui.stage import Stage
from mapgui.ui.style import Style
from mapgui.ui.theme import style_sheet
from mapgui.ui.views import chosen_view


class Slide(QWidget):
    def __init__(self, page: Page, style: Style, width: int, revealed: int) -> None:
        super().__init__()
        self.page = page
        self.setStyleSheet(f"QWidget {{ font-size: {style.font().pixelSize()}px; }}" + style_sheet(style))
        self.title = Caption(colour="text", size=1.4, bold=True)
        self.title.set_look(style)
        self.hint = plain_label(role="hint")
        self.notice = plain_label(role="error", wrap=True)
        self.stage = Stage(page.controller, style, lambda view: view.strip_down(details=False))
        self.stage.view.revealed = min(revealed, self.stage.view.stages)
        self.strip = Strip(
            page.controller, lambda document: self.stage.view.knobs(document), style, width - 2 * style.line
        )
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        top.addWidget(self.hint, alignment=Qt.AlignmentFlag.AlignVCenter)
        column = QVBoxLayout(self)
        column.setContentsMargins(*[round(style.line * share) for share in (1, 0.5, 1, 0.5)])
        column.setSpacing(round(style.line / 4))
        column.addLayout(top)
        column.addWidget(self.notice)
        column.addWidget(self.stage, 1)
        column.addWidget(self.strip)
        self.tell("")
        self.stage.view_changed.connect(self._show_hint)
        page.stage.step_aside()
        self.stage.take_over()
        self.strip.follow()
        page.controller.solved.connect(self._follow_answer)

    def reveal(self, step: int) -> bool:
        """False if there is nothing more to reveal, or to hide."""
        view = self.stage.view
        if not 1 <= view.revealed + step <= view.stages:
            return False
        view.revealed += step
        self.page.controller.refresh()
        self._show_hint()
        return True

    def turn_subject(self) -> None:
        """Through each quantity of each group, as the lists beside the window's tabs do."""
        controller, view = self.page.controller, self.stage.view
        document, report = controller.document, controller.report
        group, quantity = document.view.group, document.view.quantity
        groups = list(report.groups) if report and report.groups and not view.compares_groups else [group]
        names = document.quantity_names if view.follows_quantity else [quantity]
        subjects = list(product(groups, names))
        now = (group if group in groups else groups[0], quantity if quantity in names else names[0])
        group, quantity = subjects[(subjects.index(now) + 1) % len(subjects)]
        controller.look_at(group=group, quantity=quantity)

    def tell(self, message: str) -> None:
        """Under the title, why a key did nothing."""
        self._show_title()
        self.notice.setText(message)
        self.notice.setVisible(bool(message))

    def close_down(self) -> None:
        self.stage.close_down()
        self.page.stage.take_over()
        self.hide()
        self.deleteLater()

    def _follow_answer(self) -> None:
        """Some views know their sliders only once they have an answer."""
        self.strip.refresh(self.page.controller.document)
        self._show_title()

    def _show_title(self) -> None:
        controller = self.page.controller
        group = group_title(controller.report, self.stage.view) if controller.report else ""
        self.title.show_text((controller.document.title or self.page.name) + f"  ·  {group}" * bool(group))

    def _show_hint(self) -> None:
        view, entry = self.stage.view, chosen_view(self.page.controller.document)
        self.hint.setText(
            "Page Down for more" if view.revealed < view.stages else f"{entry.title}  ·  ? for keys"
        )
