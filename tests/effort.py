"""MAPGUI_FUZZ=50 makes the tests that feed the readers rubbish try fifty times as much."""

import os

FUZZ = int(os.environ.get("MAPGUI_FUZZ", "1"))
