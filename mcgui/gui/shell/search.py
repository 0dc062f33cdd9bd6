"""The search box of the gallery and the help."""

import re
import unicodedata
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit


def _plain(text: str) -> str:
    """Returns the text without capitals, accents, apostrophes or dashes, so that “levy” finds Lévy."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.sub("[-–]", " ", re.sub("['’]", "", bare.casefold()))


class SearchBox(QLineEdit):
    def __init__(self, hint: str, changed: Callable[[], None]) -> None:
        super().__init__(placeholderText=hint)
        self.setAccessibleName("Search")
        self.textChanged.connect(lambda: changed())

    def finds(self, *texts: str) -> bool:
        """Returns whether every word that is typed is somewhere in these texts."""
        searched = _plain(" ".join(texts))
        return all(word in searched for word in _plain(self.text()).split())
