"""What to say of a word that is neither declared nor built in."""

import difflib
import re
import string
from collections.abc import Collection

from mcgui.base.errors import QUOTED_NAME, UnknownNameError
from mcgui.language.distributions.families import FAMILY_SPELLINGS
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.syntax.notation import GREEK

_ADVICE = {
    "b": "Write beta(a, b) for the function, and Beta(a, b) or Binomial(n, p) for a distribution.",
    "var": "A run estimates one mean. For a variance, write (x - m)^2 with the mean for m.",
    "sinc": "Write np.sinc(x) for sin(πx)/(πx), or sin(x)/x.",
}
SHORTEST_DISTINCT = 3  # letters; a shorter word is more likely a product than a function, or a misspelling of one
_LIKENESS = 0.7  # enough for one wrong letter in four to get a suggestion
_LISTED_NAMES = 8  # keeps the message about an unknown name short


def _misspelt(word: str, declared: Collection[str], called: bool) -> str:
    """Returns the name that was probably meant, or nothing. Without brackets, the user's own names come first."""
    own = {} if called else {name.lower(): name for name in declared}
    built_in = {spelling: family.name for spelling, family in FAMILY_SPELLINGS.items()} | {n: n for n in SPELLINGS}
    for names in (own, built_in):
        for close in difflib.get_close_matches(word.lower(), names, 1, _LIKENESS):
            # beta2 beside beta1 is a new name, not a slip.
            if (
                names is built_in
                or close.rstrip(string.digits) != word.lower().rstrip(string.digits)
                or close == word.lower()
            ):
                return names[close]
    return ""


def unknown_name(word: str, text: str, position: int, declared: Collection[str], called: bool) -> UnknownNameError:
    word = word[:QUOTED_NAME]
    finding, as_parameters = f"“{word}” is unknown.", ""
    if (digits := re.fullmatch(r"(.*?)([0-9]+)", word)) and digits[1] in declared:
        fix = f"Write {digits[1]}^{digits[2]} or {digits[2]}{digits[1]}."
    elif called and word.lower() in _ADVICE:
        fix = _ADVICE[word.lower()]
    elif word.lower() in ("for", "otherwise"):
        fix = "Write a formula in pieces as ifelse(x < 1, x, 2 - x)."
    elif word.startswith(("sum_", "prod_")):
        fix = "Give the index its limits, as in sum_{i=1}^{5} x_i, or write sum(x1..x5)."
    elif word.lower() in ("flat", "constant", "improper"):
        fix = "For a flat density, write 1."
    elif called and f"d{word[1:]}" in SPELLINGS and word[0] == "r":
        fix = "In place of R's draws, name their distribution, as in x ~ Normal(0, 1)."
    elif word in ("Beta", "Gamma"):
        fix = f"Give its arguments in brackets, as in {word}(2, 3)."
    elif len(word) >= SHORTEST_DISTINCT and word not in GREEK and (close := _misspelt(word, declared, called)):
        fix = f"Did you mean {close}?"
    elif called and len(word) > 1 and word not in GREEK:
        fix = "It is not a function or a distribution."
    else:
        is_product = len(word) == 2 and word.isalpha() and word not in GREEK
        names = [letter for letter in word if letter not in declared] if is_product else [word]
        values = "; ".join(f"{name} = 2" for name in names)
        as_parameters = f"give it a value in the parameters ({values})"
        fix = f"Declare it as a variable, or {as_parameters}."
        if declared:
            finding += f" Known here: {', '.join(sorted(declared)[:_LISTED_NAMES])}."
    error = UnknownNameError(f"{finding} {fix}", text=text, position=position)
    error.name, error.finding, error.as_parameters = word, finding, as_parameters
    return error
