import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from mcgui.experiments.integration import model
from mcgui.experiments.simulation.model import cached_references
from mcgui.experiments.walk.stepwise.estimates import reference_of
from mcgui.experiments.walk.stepwise.pilot import pilot_of
from mcgui.study import planning


def forget():
    """Drops what mcgui remembers of earlier problems, so that a timed run pays for its own quadrature."""
    planning._models.cache_clear()
    model.cached_reference.cache_clear()
    model.cached_search.cache_clear()
    cached_references.cache_clear()
    reference_of.cache_clear()
    pilot_of.cache_clear()


@contextmanager
def as_installed():
    """Yields a folder for preferences, in place of the user's. New processes keep bytecode, as an installed app has."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MCGUI_CONFIG_DIR=folder):
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
            os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        yield folder


def seconds(job):
    forget()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(job, times=3):
    return min(seconds(job) for _ in range(times))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *headings):
    print(f"\n### {title}\n")
    row(*headings)
    row(*["---"] * len(headings))
