import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.register_profile("long", deadline=None, max_examples=10_000, database=None)
settings.load_profile(os.environ.get("MCGUI_FUZZ", "quick"))


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    """No test may read or replace the preferences of whoever runs it."""
    path = tmp_path / "山田 太郎" / "mcgui" / "preferences.json"
    monkeypatch.setenv("MCGUI_CONFIG_DIR", str(path.parent))
    return path


@pytest.fixture(scope="session")
def qapp_cls():
    from mcgui.gui.application import Application

    return Application


@pytest.fixture(scope="session", autouse=True)
def qt_application(qapp):
    """Garbage must be collected on the GUI thread, as it is in the app."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    return GarbageCollector(interval=1.0)


@pytest.fixture
def sums(monkeypatch):
    """Adds the tests' own experiment, which has a model and data, and returns its settings class."""
    import mcgui
    from mcgui.experiments import EXPERIMENTS
    from tests.sums import Sums

    monkeypatch.setitem(EXPERIMENTS, "sums", Sums)
    monkeypatch.setattr(mcgui, "Sums", Sums, raising=False)
    return Sums
