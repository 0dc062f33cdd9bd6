"""Everything that needs Qt."""

import os

os.environ.setdefault("PYQTGRAPH_QT_LIB", "PySide6")
# Qt would share each fill among threads. Waking them takes longer than the fill, and they queue behind a run's blocks.
os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
