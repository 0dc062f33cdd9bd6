"""Reads what stands right of a “~”, where some spellings mean a distribution that elsewhere mean a number."""

import math
import re
from collections.abc import Collection
from contextlib import suppress

from mcgui.base.errors import QUOTED_CLAUSE, SettingsError
from mcgui.language.distributions.families import DENSITIES, FAMILIES, FAMILY_SPELLINGS
from mcgui.language.reading.distribution import ONE, as_draws
from mcgui.language.syntax.model_parser import parse_in_model
from mcgui.language.syntax.notation import outside_brackets, split_outside_brackets
from mcgui.language.syntax.vectors import MODEL_FAMILIES, MODEL_WORDS, point_mass
from mcgui.language.tree import Apply, Node, Number, apply, descend, is_op, joined, names_in, operands

_ZERO = Number(0.0)
_DENSITY_CALL = re.compile(r"(d[a-z]+)\s*\((\0*)\)(?:\s*[TI]\s*\(\0*\))?")  # with the insides of brackets blanked
_PLAIN_NUMBER = re.compile(r"[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]{1,2})?")
_BUGS_FAMILIES = {"ddexp": "Laplace", "dweib": "Weibull", "dpar": "Pareto", "dchisqr": "ChiSquared"}
_BUGS_FAMILIES |= {"ddirch": "Dirichlet", "ddirich": "Dirichlet", "dmulti": "Multinomial", "dmnorm": "MultiNormal"}
# With their arguments in BUGS's order. R either agrees, or has no function of that name.
_BUGS_LAWS = {"dbern": "Bernoulli({})", "dpois": "Poisson({})", "dexp": "Exponential({})", "dchisqr": "ChiSquared({})"}
_BUGS_LAWS |= {"dgamma": "Gamma({}, {})", "dbeta": "Beta({}, {})", "dunif": "Uniform({}, {})", "dflat": "Flat"}
_BUGS_LAWS |= {"dbin": "Binomial({1}, {0})", "dnegbin": "NegativeBinomial({1}, {0})", "dcat": "Categorical({})"}
_BUGS_LAWS |= {"ddirch": "Dirichlet({})", "ddirich": "Dirichlet({})", "dmulti": "Multinomial({1}, {0})"}
_WITH_PRECISION = {"dnorm": "Normal({}, 1/sqrt({}))", "dlnorm": "LogNormal({}, 1/sqrt({}))"}
_BUGS_DIFFERS = {
    **dict.fromkeys(("Binomial", "NegativeBinomial", "Multinomial"), "BUGS puts the chance first."),
    **dict.fromkeys(("Logistic", "Laplace"), "BUGS gives 1/scale."),
    "StudentT": "BUGS gives the centre, 1/scale² and then df.",
    "Weibull": "BUGS gives scale^-shape for the scale.",
    "MultiNormal": "BUGS gives the inverse of the covariance.",
}


def read_law(text: str, names: Collection[str], declared: Collection[str], is_bugs: bool = False) -> Node:
    """Returns the distribution that a line gives to these names."""
    text = _as_family(text, is_bugs)
    _refuse_density(text)
    tree = parse_in_model(text, declared)
    if _has_family(as_draws(tree, is_law=True)):
        return _with_point_masses(tree)
    if own := sorted(names_in(tree) & {*names}):
        raise SettingsError(
            "“~” needs a distribution, such as Normal(0, 1). For a formula, write “=”. For a prior in proportion to "
            f"1/{own[0]}, write log({own[0]}) ~ Flat."
        )
    tree = parse_in_model(text, declared, is_logistic_a_law=True)
    if isinstance(tree, Apply) and tree.op == "Logistic" and isinstance(tree.args[0], Apply) and tree.args[0].names:
        raise SettingsError(
            "This is ambiguous. Write y ~ Bernoulli(logistic(…)) or p = logistic(…) for the curve, or "
            "y ~ Logistic(…, 1) for the distribution."
        )
    return tree


def _has_family(tree: Node) -> bool:
    return any(is_op(part, *FAMILIES, *MODEL_FAMILIES) for part in descend(tree))


def _with_point_masses(tree: Node) -> Node:
    """Returns a mixture such as p*0 + (1 − p) Poisson(2) with its 0 as a distribution."""
    terms = operands(tree, "add")
    if not all(is_op(term, "mul") for term in terms):
        return tree

    def component(term: Node) -> Node:
        factors = operands(term, "mul")
        if _has_family(term) or _ZERO not in factors:
            return term
        return apply("mul", joined("mul", [each for each in factors if each != _ZERO] or [ONE]), point_mass(_ZERO))

    return joined("add", [component(term) for term in terms])


def _as_family(text: str, is_bugs: bool) -> str:
    """Returns a distribution of BUGS in the language's own words, and any other text as it is."""
    call = _DENSITY_CALL.fullmatch(outside_brackets(text))
    if not call or not (form := (_BUGS_LAWS | _WITH_PRECISION if is_bugs else _BUGS_LAWS).get(call[1])):
        return text
    if call.end(2) + 1 < len(text):
        raise SettingsError("Write a truncation after a comma, as in x ~ Normal(0, 1), x > 0.")
    arguments = split_outside_brackets(inside := text[slice(*call.span(2))], ",")
    if call[1] in _WITH_PRECISION and arguments and _PLAIN_NUMBER.fullmatch(arguments[-1]):
        with suppress(ZeroDivisionError):  # a number is worked out, so that the header shows the sd
            form, arguments[-1] = form.replace("1/sqrt({})", "{}"), repr(1 / math.sqrt(float(arguments[-1])))
    return form.format(*arguments) if len(arguments) == form.count("{") and "=" not in inside else text


def _refuse_density(text: str) -> None:
    """Refuses `~ dnorm(0, 2)` and its kin, whose arguments mean one thing in R and another in BUGS."""
    if not (call := _DENSITY_CALL.fullmatch(outside_brackets(text))):
        return
    word = call[1]
    family = DENSITIES.get(word) or FAMILY_SPELLINGS.get(word[1:])
    name = family.name if family else _BUGS_FAMILIES.get(word) or MODEL_WORDS.get(word[1:], "")
    inside = text[slice(*call.span(2))]
    comma = outside_brackets(inside).find(",")
    if name in ("Normal", "LogNormal") and comma > 0 and len(inside) <= QUOTED_CLAUSE and "=" not in inside:
        centre, spread = inside[:comma].strip(), inside[comma + 1 :].strip()
        raise SettingsError(
            f"R means an sd here, and BUGS a precision, so this is ambiguous. Write {name}({centre}, {spread}) for "
            f"an sd, or {name}({centre}, 1/sqrt({spread})) for a precision."
        )
    if name in FAMILIES or name in MODEL_FAMILIES:
        usage = f"{name}({', '.join(FAMILIES[name].parameters)})" if name in FAMILIES else MODEL_FAMILIES[name].usage
        differs = "BUGS gives 1/sd²." if name in ("Normal", "LogNormal") else _BUGS_DIFFERS.get(name, "")
        raise SettingsError(f"{word} is a density. Right of “~”, name the family: {usage}. {differs}".strip())
