"""The keys as each system has them. They are written everywhere else as on Windows and Linux."""

import re
import sys

# macOS minimises a window with ⌘M, and shows the desktop with F11. There, Qt's Ctrl is ⌘ and its Meta is Control.
_MOVED_ON_MACOS = {"Ctrl+M": "Ctrl+E", "F11": "Meta+Ctrl+F"}
_NAMES_ON_MACOS = {"Ctrl": "⌘", "Meta": "⌃", "Alt": "⌥", "Shift": "⇧", "Enter": "Return"}
_NAMES_ON_MACOS |= {"Home": "fn+←", "End": "fn+→", "PgUp": "fn+↑", "PgDown": "fn+↓"}  # which a laptop lacks
_KEY = re.compile(r"\w+(\+\w+)*")


def bound(text: str) -> str:
    """Returns the text with each key that the system owns replaced, in the spelling that Qt reads."""
    if sys.platform != "darwin":
        return text
    return _KEY.sub(lambda key: _MOVED_ON_MACOS.get(key[0], key[0]), text)


def shown(text: str) -> str:
    """Returns the text with its keys as the user finds them on the keyboard."""
    if sys.platform != "darwin":
        return text
    return re.sub(r"\w+", lambda word: _NAMES_ON_MACOS.get(word[0], word[0]), bound(text))
