"""Reading users' data files: CSV, TSV, whitespace text, xlsx, xls and ods, or pasted text."""

from mapgui.tables.options import AmbiguousError, Options
from mapgui.tables.reading import Reading, Source, open_file, read, read_table, read_text
from mapgui.tables.text import Text

__all__ = [
    "AmbiguousError",
    "Options",
    "Reading",
    "Source",
    "Text",
    "open_file",
    "read",
    "read_table",
    "read_text",
]
