"""The versions of the software that a run's numbers depend on."""

from collections.abc import Mapping
from functools import cache

import numpy as np

_LONGEST = 40  # characters of a stored version that a message repeats


@cache
def running() -> Mapping[str, str]:
    """Returns the versions of mcgui and NumPy. A copy of mcgui that was never installed has none."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return {"mcgui": version("mcgui"), "NumPy": np.__version__}
    except PackageNotFoundError:
        return {"NumPy": np.__version__}


def changes_since(stored: Mapping[str, str]) -> str:
    """Returns a sentence about the versions that are not the stored ones, or nothing."""
    changed = [name for name, version in running().items() if stored.get(name, version) != version]
    if not changed:
        return ""
    then = " and ".join(f"{name} {stored[name][:_LONGEST]}" for name in changed)
    now = " and ".join(f"{name} {running()[name]}" for name in changed)
    return f"It was saved with {then}, and this is {now}."
