"""Ready-made models in users' words. A preset only fills in a document."""

from mapgui.model.presets.catalogue import PRESETS, SHELVES
from mapgui.model.presets.filling import (
    Change,
    data_roles,
    jeffreys_prior,
    starting_document,
    with_data,
    with_preset,
)
from mapgui.model.presets.forms import Bindings, Form, Preset, Role
from mapgui.model.presets.recognition import CUSTOM, Reading, columns_in, preset_key, recognise

__all__ = [
    "CUSTOM", "PRESETS", "SHELVES", "Bindings", "Change", "Form", "Preset", "Reading", "Role", "columns_in",
    "data_roles", "jeffreys_prior", "preset_key", "recognise", "starting_document",
    "with_data", "with_preset",
]  # fmt: skip
