"""Every function and distribution, as the help lists it and the editor completes it. It is read from their tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

from mcgui.language.distributions.families import FAMILIES, R_FUNCTIONS
from mcgui.language.distributions.family import Family
from mcgui.language.evaluation.functions import FUNCTIONS, MANY, REDUCTIONS, SPECIAL, SYNONYMS
from mcgui.language.syntax.libraries import UNPREFIXED
from mcgui.language.syntax.links import LINK_WORDS
from mcgui.language.syntax.vectors import MODEL_FAMILIES, MODEL_WORDS, VECTOR_FUNCTIONS

# The table of functions only counts arguments. These are their names, where they are not just x.
_ARGUMENTS = {
    name: arguments
    for arguments, names in {
        "x, base=e": "log",
        "y, x": "atan2",
        "x, y": "mod xlogy pow",
        "a, b": "beta betaln",
        "n, k": "choose",
        "x, order": "besseli besselj besselk bessely",
        "order, x": "jv yv iv kv ive kve spherical_jn spherical_yn expn",
        "test, yes, no": "ifelse",
        "test": "indicator",
        "phi, m": "ellipkinc ellipeinc",
        "a, x": "gammainc gammaincc",
        "a, b, x": "betainc hyp1f1",
        "a, b, c, x": "hyp2f1",
    }.items()
    for name in names.split()
}
# For names that do not say what they are.
_MEANINGS = {
    "log": "The natural logarithm, unless it is given a base",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) − 1",
    "cbrt": "The cube root",
    "expit": "The logistic function, 1/(1 + exp(−x))",
    "logit": "log(x/(1 − x))",
    "lgamma": "The logarithm of the gamma function",
    "choose": "The binomial coefficient",
    "mod": "The remainder, with the sign of y",
    "norm": "The square root of the sum of squares",
    "indicator": "1 where the test holds, and 0 elsewhere",
    "erf": "The error function",
    "erfc": "1 − erf(x)",
    "sd": "The standard deviation, dividing by n − 1",
    "cor": "The correlation",
    "cov": "The covariance, dividing by n − 1",
    "duplicated": "1 for each element that equals an earlier one",
    "anyDuplicated": "The place of the first element that equals an earlier one, or 0",
    "t_statistic": "R's t.test(…)$statistic: of one sample against 0, or Welch's of two",
    "t_test_pvalue": "R's t.test(…)$p.value, which is two-sided",
    "distinct": "The number of different values",
    "resample": "Draws with replacement, as in the bootstrap",
    "shuffle": "A random permutation",
    "rev": "The values in reverse",
}


@dataclass(frozen=True)
class Entry:
    name: str
    signature: str
    group: str
    spellings: tuple[str, ...] = ()
    remark: str = ""
    only_in_models: bool = False
    usages: tuple[str, ...] = ()  # what the editor offers


def _distribution(family: Family) -> Entry:
    parameters = (name if default is None else f"{name}={default:g}" for name, default in family.parameters.items())
    renamed = {name: [word for word, meant in family.keywords.items() if meant == name] for name in family.parameters}
    keywords = [f"{name} is also {' or '.join(words)}" for name, words in renamed.items() if words]
    keywords += [f"or name the {' or '.join(family.conversions)}"] if family.conversions else []
    remarks = (
        f"Needs {family.requirement}" if family.requirement else "",
        "; ".join(keywords),
        "Density {}, cdf {}, quantile {}".format(*(letter + family.r_name for letter in "dpq")),
    )
    in_r = ", ".join(each for each in family.r_order or family.parameters if each in family.parameters)
    return Entry(
        family.name,
        f"{family.name}({', '.join(parameters)})",
        "Discrete distributions" if family.discrete else "Continuous distributions",
        tuple(alias.capitalize() for alias in family.aliases if alias not in REDUCTIONS),
        "\n".join(filter(None, remarks)),
        usages=(
            f"{family.name}({', '.join(family.parameters)})",
            *(f"{letter}{family.r_name}({first}, {in_r})" for letter, first in ("dx", "pq", "qp")),
        ),
    )


def _spellings(name: str, table: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(word for word, meant in table.items() if meant == table.get(name, name) and word != name)


def _function(name: str, arguments: str, group: str = "Functions", spellings: tuple[str, ...] = ()) -> Entry:
    spellings = spellings or _spellings(name, SYNONYMS)
    remark = _MEANINGS.get(name, f"As scipy.special.{name}" if name in SPECIAL else "")
    usages = tuple(f"{word}({arguments})" for word in (name, *spellings))
    return Entry(name, usages[0], group, spellings, remark, usages=usages)


def _functions() -> Iterator[Entry]:
    for name in (*REDUCTIONS, "pow", "indicator", *FUNCTIONS):
        if name not in R_FUNCTIONS:
            takes_many = name in REDUCTIONS or (name in FUNCTIONS and FUNCTIONS[name].most == MANY)
            arguments = _ARGUMENTS.get(name, "x, y, …" if takes_many else "x")
            yield _function(name, arguments, "Special functions" if name in SPECIAL else "Functions")
    for name, each in UNPREFIXED.items():
        yield _function(name, ", ".join(each.parameters))
    for name, link in LINK_WORDS.items():
        words = [word for word, other in LINK_WORDS.items() if other is link]
        if name == words[0]:
            yield replace(_function(name, "x", "Links in models", tuple(words[1:])), only_in_models=True)


def _model_words() -> Iterator[Entry]:
    for group, table in (("Distributions in models", MODEL_FAMILIES), ("Vectors in models", VECTOR_FUNCTIONS)):
        for name, each in table.items():
            spellings = _spellings(name.lower(), MODEL_WORDS)
            yield Entry(name, each.usage, group, spellings, _MEANINGS.get(name, ""), True, (each.usage,))


@cache
def catalogue() -> tuple[Entry, ...]:
    """Returns the entries by group, and by name within each."""
    entries = [*map(_distribution, FAMILIES.values()), *_functions(), *_model_words()]
    groups = list(dict.fromkeys(entry.group for entry in entries))
    return tuple(sorted(entries, key=lambda entry: (groups.index(entry.group), entry.name.lower())))
