import sys

from mapgui.cli import main

sys.exit(main())
