"""Prints where a document's first prior slider and its plot lie on the screen.

The bundle cannot be asked, but the same window, opened from source on the same screen, has the same layout.
"""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider, QStyle

from mapgui.ui.app import open_window, set_up
from mapgui.ui.plot.widget import Plot

app = QApplication([])
set_up(app)
window = open_window([Path(sys.argv[1])])
while not (plots := [plot for plot in window.findChildren(Plot) if plot.accessibleDescription()]):
    QTest.qWait(50)
QTest.qWait(300)
sliders = [each for each in window.findChildren(QSlider) if each.isVisible()]
slider = next(each for each in sliders if each.accessibleName().startswith("prior"))
knob = slider.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, slider)
along = QStyle.sliderPositionFromValue(
    slider.minimum(), slider.maximum(), slider.value(), slider.width() - knob
)
handle = slider.mapToGlobal(QPoint(along + knob // 2, slider.height() // 2))
corner = plots[0].mapToGlobal(QPoint())
places = {
    "handle": [handle.x(), handle.y()],
    "plot": [corner.x(), corner.y(), plots[0].width(), plots[0].height()],
}
print(json.dumps(places))
window.close()
