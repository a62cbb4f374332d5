import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "place",
    [
        "PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so",
        "PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll",
        "PySide6/Qt/lib/libQt6Lottie.so.6",
        "libQt6WaylandCompositor.so.6",
        "PySide6/Qt6QuickTimeline.dll",
        "PySide6/Qt/lib/QtVirtualKeyboard.framework/Versions/A/QtVirtualKeyboard",
        "QtVirtualKeyboard",
        "PySide6/QtNetwork.abi3.so",
    ],
)
def test_gpl_only_and_network_parts_of_qt_stay_out(script, place):
    assert not script("contents").is_wanted(place)


@pytest.mark.parametrize(
    "place",
    [
        "PySide6/Qt/plugins/platforms/libqoffscreen.so",
        "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
        "PySide6/plugins/platforms/qwindows.dll",
        "PySide6/Qt6Widgets.dll",
        "PySide6/QtSvg.pyd",
        "PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui",
        "PySide6/Qt/lib/libicuuc.so.73",
        "mapgui/resources/licences/Qt.txt",
        "pyqtgraph/Qt/QtCore/__init__.pyi",
    ],
)
def test_what_each_platform_needs_goes_in(script, place):
    assert script("contents").is_wanted(place)


def test_modules_imported_by_name_are_collected(script):
    modules = script("contents").own_modules()
    assert {"mapgui.ui.views.posterior", "mapgui.ui.desktop.help"} <= set(modules)
    assert "mapgui.__main__" not in modules


def test_nothing_that_the_bundle_leaves_out_is_needed(script):
    contents = script("contents")
    modules = {*contents.own_modules(), "scipy.interpolate", "scipy.optimize"}
    modules.remove("mapgui.ui.desktop.windows")
    block = f"import sys; sys.modules.update(dict.fromkeys({contents.UNUSED_MODULES}))"
    subprocess.check_call([sys.executable, "-c", f"{block}; import {', '.join(sorted(modules))}"])
