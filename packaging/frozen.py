"""Where the double-click app starts."""

import os
import sys

from mapgui.cli import main

# PyInstaller points the loader at the bundle's libraries. The loader has taken note by now, and
# programs that we start, such as the file manager, need the system's own.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original

sys.exit(main())
