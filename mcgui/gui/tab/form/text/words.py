"""The words of a formula or a model, judged by their look alone, since text that is being typed seldom parses."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, TypeAlias

from mcgui.language.catalogue import catalogue
from mcgui.language.distributions.families import FAMILIES, FAMILY_SPELLINGS
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.syntax.links import LINK_WORDS, LINKS
from mcgui.language.syntax.vectors import MODEL_FAMILIES, MODEL_WORDS

Kind: TypeAlias = Literal["distribution", "function", "declared", "comment"]

NAME = r"[^\W\d]\w*"
_FAMILIES = frozenset({*FAMILY_SPELLINGS, *(word for word, name in MODEL_WORDS.items() if name in MODEL_FAMILIES)})
_FUNCTIONS = frozenset(
    {*SPELLINGS, *LINK_WORDS, "logistic", *(word for word, name in MODEL_WORDS.items() if name not in MODEL_FAMILIES)}
)
_WORD = re.compile(rf"(?<![^\W\d])(?!(?<=[0-9.])[eE][-+]?[0-9])({NAME})(\s*\()?")  # not the e of 1e-3
_DECLARATION = re.compile(r"(?!\s*for\b)([^~=<>()]*?)(?:~|<-|=(?!=)|∈|\s(?:in|from)\s)")
_LINKED = re.compile(rf"^\s*(?:{'|'.join(LINKS)})\s*\(([^()]*)\)")  # as in logit(p) = …
_LEAST_TYPED = 2  # letters before names are offered; one is usually a whole name


def declared_names(text: str) -> frozenset[str]:
    """Returns the names to the left of each ~, =, <- or “in”."""
    statements = [_LINKED.sub(r"\1", each) for each in re.split("[\n;]", re.sub("#.*", "", text))]
    lefts = [found[1] for found in map(_DECLARATION.match, statements) if found and not found[1].endswith("!")]
    return frozenset(name for left in lefts for name in re.findall(NAME, re.sub(r"\[[^\[\]]*\]", "", left)))


def _kind(word: str, is_called: bool, declared: Collection[str]) -> Kind | None:
    if word in declared and not is_called:
        return "declared"
    is_family, is_function = word.lower() in _FAMILIES, word.lower() in _FUNCTIONS
    # Gamma(2, 1) is a distribution, and gamma(2) a function.
    if is_family and (is_called or word in FAMILIES or word in MODEL_FAMILIES) and not (is_function and word.islower()):
        return "distribution"
    if is_function and is_called:
        return "function"
    return "declared" if word in declared else None


def coloured_spans(line: str, declared: Collection[str]) -> Iterator[tuple[int, int, Kind]]:
    code = line.partition("#")[0]
    for found in _WORD.finditer(code):
        if kind := _kind(found[1], bool(found[2]), declared):
            yield *found.span(1), kind
    if code != line:
        yield len(code), len(line), "comment"


def completions(start: str, declared: Collection[str], in_models: bool) -> list[str]:
    """Returns the names that begin so, each built-in with its arguments. A declared name is complete as it is."""
    if len(start) < _LEAST_TYPED or start in declared:
        return []
    usages = (usage for entry in catalogue() if in_models or not entry.only_in_models for usage in entry.usages)
    built_in = sorted(usage for usage in usages if usage.casefold().startswith(start.casefold()))
    own = sorted(name for name in declared if name.casefold().startswith(start.casefold()))
    return sorted([*own, *built_in], key=lambda each: not each.startswith(start))
