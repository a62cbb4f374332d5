"""The estimates as markers, as cards and as a screen reader's text."""

from mapgui.compute.wording import Wording
from mapgui.ui.panels import Card
from mapgui.ui.plot.marks import Marker
from mapgui.ui.views.base import ESTIMATE_LOOKS


def estimate_markers(wording: Wording) -> list[Marker]:
    digits = wording.digits_from(3)
    return [
        Marker(
            estimate.value,
            estimate.name,
            wording.number(estimate.value, digits),
            *ESTIMATE_LOOKS[estimate.key],
        )
        for estimate in wording.estimates
        if estimate.value is not None
    ]


def estimate_cards(wording: Wording) -> list[Card]:
    cards = [Card(each.name, each.text, each.note, *ESTIMATE_LOOKS[each.key]) for each in wording.estimates]
    if wording.region:
        width = 1.15 if len(wording.region) == 1 else 1.8
        cards.append(Card(wording.region_title, wording.region_text, wording.sd_text, width=width))
    return cards


def describe_estimates(wording: Wording) -> str:
    digits = max(wording.digits, 6)
    return ", ".join(
        f"{each.name} {each.label or ('none' if each.value is None else wording.number(each.value, digits))}"
        for each in wording.estimates
    )
