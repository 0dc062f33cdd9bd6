import sys

from mcgui.cli import main

sys.exit(main())
