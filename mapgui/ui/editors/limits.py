"""The row "From … to …", for an unknown or for a component of its prior."""

import math
from collections.abc import Callable

from mapgui.model.document import Bounded, Document
from mapgui.model.errors import require
from mapgui.ui.editors.follower import Read
from mapgui.ui.editors.panel import Panel
from mapgui.ui.fields import NumberField


def add_limits(
    panel: Panel,
    name: str,
    path: str,
    read: Read[Bounded],
    write: Callable[[Document, dict[str, float | None]], Document],
) -> None:
    def field(key: str, endless: float) -> NumberField:
        def written(document: Document, value: float | None) -> Document:
            require(value != -endless, f"The {key} limit", "be a finite number", value, path)
            return write(document, {key: None if value == endless else value})

        return panel.optional_number(
            f"{name} {key} limit", f"{path}/{key}", lambda d: getattr(read(d), key), written
        )

    panel.add_row("From", field("lower", -math.inf), "to", field("upper", math.inf))
