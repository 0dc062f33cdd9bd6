"""The versions of the software that a run's numbers depend on."""

from collections.abc import Mapping

import numpy as np

from mcgui.base.version import VERSION

RUNNING = {"mcgui": VERSION, "NumPy": np.__version__}
_LONGEST = 40  # characters of a stored version that a message repeats


def changes_since(stored: Mapping[str, str]) -> str:
    """Returns a sentence about the versions that are not the stored ones, or nothing."""
    changed = [name for name, version in RUNNING.items() if stored.get(name, version) != version]
    if not changed:
        return ""
    then = " and ".join(f"{name} {stored[name][:_LONGEST]}" for name in changed)
    now = " and ".join(f"{name} {RUNNING[name]}" for name in changed)
    return f"It was saved with {then}, and this is {now}."
