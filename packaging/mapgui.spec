"""PyInstaller's recipe for all three platforms. `start.py bundle` runs it."""

import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from mapgui import __version__
from mapgui.ui.desktop.icons import write_icon
from mapgui.ui.desktop.integration import ICON

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
sys.path.insert(0, str(HERE))

import contents  # noqa: E402
import licences  # noqa: E402

analysis = Analysis(
    [str(HERE / "frozen.py")],
    pathex=[str(HERE.parent)],
    hiddenimports=[*contents.own_modules(), *collect_submodules("chardet")],
    datas=[
        (str(HERE.parent / "resources"), "mapgui/resources"),
        (str(HERE.parent / "docs"), "mapgui/docs"),
        *collect_data_files("chardet"),
    ],
    excludes=contents.UNUSED_MODULES,
)
files = contents.choose(analysis.binaries + analysis.datas)
files += licences.gather(files, WORK / "licences")

icon = None
if sys.platform != "linux":
    name, pixels = ("mapgui.ico", 256) if sys.platform == "win32" else ("mapgui.icns", 1024)
    write_icon(ICON, WORK / name, pixels)
    icon = str(WORK / name)

# A windowed program cannot print on Windows, so the command line is a second one there.
consoles = {"mapgui": False, "mapgui-cli": True} if sys.platform == "win32" else {"mapgui": False}
modules = PYZ(analysis.pure)
# UTF-8 mode, so that paths with accents survive where no locale is set.
options = [("X utf8", None, "OPTION")]
programs = [
    EXE(modules, analysis.scripts, options, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="mapgui")

if sys.platform == "darwin":
    document = "org.mapgui.document"
    BUNDLE(
        folder,
        name="mapgui.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.mapgui.mapgui",
        info_plist={
            "NSHighResolutionCapable": True,
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "mapgui document",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [document],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": document,
                    "UTTypeDescription": "mapgui document",
                    "UTTypeConformsTo": ["public.json"],
                    "UTTypeIconFile": "mapgui.icns",
                    "UTTypeTagSpecification": {"public.filename-extension": ["mapgui"]},
                }
            ],
        },
    )
