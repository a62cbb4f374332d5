"""The view that sets the groups side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from mapgui.compute.groups.contrast import PAIR_KEYS, chosen_pair
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice
from mapgui.ui.fields import plain_label
from mapgui.ui.views.ask.page import Contents, Page
from mapgui.ui.views.base import View
from mapgui.ui.views.groups.pair import pair_contents
from mapgui.ui.views.groups.together import AT_ONCE, Standings
from mapgui.ui.views.parts import Parts

_PARTS = {"together": "All groups", "pair": "Compare two"}
_PLACES = "groups.places"


@dataclass(frozen=True)
class _Shown:
    contents: Contents
    labels: Sequence[str]
    # Empty unless two are being compared.
    pair: Sequence[str] = ()
    first_place: int = 0


class GroupsView(View[_Shown]):
    compares_groups = True

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._pair: Sequence[str] = ()
        self.parts = Parts(controller, "groups", _PARTS)
        self.places = Choice("Groups in the table", self._choose_places)
        self.places.setMinimumContentsLength(14)
        self.sides = [
            Choice(name, partial(self._choose_side, side))
            for side, name in enumerate(("This group", "Against"))
        ]
        self._side_row = QWidget()
        row = QHBoxLayout(self._side_row)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.sides[0], plain_label("against"), self.sides[1]):
            row.addWidget(widget)
        for choice in self.sides:
            choice.setMinimumContentsLength(12)
        self.parts.row.addWidget(self.places)
        self.parts.row.addWidget(self._side_row)
        self.page = Page(controller, ("The groups", "The groups, another way"), "Comparison")
        self.column.addWidget(self.control(self.parts))
        self.column.addWidget(self.page, 1)
        self.detail(self.page.sentence)

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        labels = list(report.groups)
        if not labels:
            raise DoesNotApplyError("There are no groups yet. Add data with a label for each row.")
        if self.parts.chosen(report.document) == "pair" and len(labels) > 1 and report.quantity.is_numeric:
            return _Shown(pair_contents(report, draft=dragging), labels, chosen_pair(report))
        starts = {str(start): start for start in range(0, len(labels), AT_ONCE)}
        first = starts.get(report.document.view.setting(_PLACES, ""), 0)
        return _Shown(Standings(report, first, dragging).contents, labels, first_place=first)

    def present(self, prepared: _Shown) -> None:
        count, self._pair = len(prepared.labels), prepared.pair
        self.parts.offer(_PARTS if count > 1 else ["together"])
        self.parts.show_choice("pair" if prepared.pair else "together")
        self._side_row.setVisible(bool(prepared.pair))
        for choice, label in zip(self.sides, prepared.pair, strict=False):
            choice.show_choice([(each, each) for each in prepared.labels], label)
        self.places.setVisible(count > AT_ONCE and not prepared.pair)
        starts = range(0, count, AT_ONCE)
        options = [(str(start), f"Places {start + 1} to {min(start + AT_ONCE, count)}") for start in starts]
        self.places.show_choice(options, str(prepared.first_place))
        self.page.show_contents(prepared.contents)

    def next_part(self) -> None:
        self.parts.turn()

    def _choose_places(self, start: str) -> None:
        self.controller.edit(self.controller.document.with_setting(_PLACES, start), "Show other groups")

    def _choose_side(self, side: int, label: str) -> None:
        """Choosing the group that is on the other side swaps the two."""
        pair, document = list(self._pair), self.controller.document
        if label == pair[1 - side]:
            pair.reverse()
        pair[side] = label
        for key, each in zip(PAIR_KEYS, pair, strict=True):
            document = document.with_setting(key, each)
        self.controller.edit(document, "Compare other groups")
