"""The menu entry and file type on Linux, as the freedesktop.org specifications lay them out."""

import os
import re
import shutil
import subprocess
from pathlib import Path

_MIME_TYPE = "application/x-mapgui"
_ENTRY = """[Desktop Entry]
Type=Application
Name=mapgui
GenericName=Bayesian estimation
Comment=See maximum a posteriori estimation happen
Exec={command} %f
Icon=mapgui
Terminal=false
Categories=Education;Math;
Keywords=Bayes;prior;likelihood;posterior;statistics;
MimeType={mime_type};
StartupWMClass=mapgui
"""
_FILE_TYPE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_MIME_TYPE}">
    <comment>mapgui document</comment>
    <sub-class-of type="application/json"/>
    <icon name="mapgui"/>
    <glob pattern="*.mapgui"/>
  </mime-type>
</mime-info>
"""
_ENTRY_PATH = "applications/mapgui.desktop"
_FILE_TYPE_PATH = "mime/packages/mapgui.xml"
_ICON_PATH = "icons/hicolor/scalable/apps/mapgui.svg"


def entry() -> Path:
    return _data_home() / _ENTRY_PATH


def add(command: list[str], icon: Path) -> None:
    # Desktops look for the program before they turn %% back into %.
    words = ["env", *command] if "%" in command[0] else command
    for name, text in (
        (_ICON_PATH, icon.read_text(encoding="utf-8")),
        (_FILE_TYPE_PATH, _FILE_TYPE),
        (_ENTRY_PATH, _ENTRY.format(command=" ".join(map(_quoted, words)), mime_type=_MIME_TYPE)),
    ):
        path = _data_home() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    _refresh()


def remove() -> None:
    for name in (_ENTRY_PATH, _FILE_TYPE_PATH, _ICON_PATH):
        (_data_home() / name).unlink(missing_ok=True)
    _refresh()


def _data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def _quoted(word: str) -> str:
    """Escaped twice: once as an argument, and once as a value in the file."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'


def _refresh() -> None:
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, _data_home() / folder], capture_output=True, check=False)
