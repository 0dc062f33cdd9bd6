"""Everything that needs Qt."""

import os

os.environ.setdefault("PYQTGRAPH_QT_LIB", "PySide6")
