"""A problem with several unknowns, which this tab cannot take, rewritten for Markov chains."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mcgui.base.errors import OtherExperimentError, SettingsError, UnknownNameError
from mcgui.base.numbers import spell
from mcgui.experiments.bayes.likelihood import over_sample
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import Term, is_distribution, terms_of
from mcgui.language.reading.parameters import read_parameters, read_values
from mcgui.language.reading.statement import split_domain
from mcgui.language.syntax.notation import GREEK, canonical_name, normalise
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Apply, Name, Node, bind, descend, joined, names_in, substitute
from mcgui.language.writing import pretty, to_text
from mcgui.settings.tables.sample import read_sample

_MOST_UNKNOWNS = 12  # each costs another parse
# For an unknown that was given no prior: a wide one, and its range.
_CHANCE, _POSITIVE, _REAL = ("Uniform(0, 1)", "in [0, 1]"), ("HalfCauchy(5)", "> 0"), ("Normal(0, 100)", "in R")


def _parsed(text: str, known: Collection[str]) -> tuple[Node, list[str]]:
    """Returns the tree, and the free letters in it. Any longer word that is unknown is more likely a slip."""
    free: list[str] = []
    while True:
        try:
            return parse(text, [*known, *free]), free
        except UnknownNameError as error:
            stem = error.name.rstrip("0123456789")
            if error.name in free or len(free) == _MOST_UNKNOWNS or not (stem in GREEK or len(stem) == 1):
                raise
            free.append(error.name)


def _named_priors(text: str) -> dict[str, str]:
    """Returns the laws in `mu ~ Normal(0, 10); sigma ~ Exponential(1)` by name, or nothing for any other prior."""
    _, *parts = re.split(r"(?:^|[;,]|\band\b)\s*((?:[^\W\d]\w*\s*,\s*)*[^\W\d]\w*)\s*~", normalise(text))
    lines = zip(parts[::2], parts[1::2], strict=True)
    return {canonical_name(name): law for names, law in lines for name in re.findall(r"\w+", names)}


def _wide_prior(name: str, trees: Collection[Node]) -> tuple[str, str]:
    for call in (part for tree in trees for part in descend(tree) if isinstance(part, Apply) and part.op in FAMILIES):
        family = FAMILIES[call.op]
        for parameter, arg in zip(family.parameters, call.args, strict=False):
            if names_in(arg) == {name} and (parameter in ("p", "rate") or parameter in family.positive):
                return _CHANCE if parameter == "p" else _POSITIVE
    return _POSITIVE if name in ("sigma", "tau", "lambda") else _REAL


def _sample(typed: float | str) -> Sequence[float]:
    return [typed] if not isinstance(typed, str) else read_sample(typed) or read_values("x", typed).values


def _density(tree: Node, of: str, unknowns: Sequence[str]) -> Node:
    """Returns a formula as it is, and a distribution as its density."""
    if not is_distribution(tree, [*unknowns, of]):
        return tree
    first, *others = terms_of(tree)
    if others or first != Term(first.call):
        raise SettingsError("Only a plain distribution has a density function.")
    return Apply(f"d{FAMILIES[first.call.op].r_name}", (Name(of), *first.call.args))


def _as_model(priors: Mapping[str, Node], likelihood: Node, unknowns: Sequence[str]) -> str:
    trees = [likelihood, *priors.values()]
    lines = [f"{name} ~ {_wide_prior(name, trees)[0]}  # a guess" for name in unknowns if name not in priors]
    lines += [f"{name} ~ {to_text(tree)}" for name, tree in (*priors.items(), ("x", likelihood))]
    return "\n".join(lines)


def _as_target(
    priors: Mapping[str, Node], likelihood: Node, unknowns: Sequence[str], sample: Sequence[float], over: str
) -> dict[str, str]:
    each = over_sample(_density(likelihood, "x", unknowns), np.array(sample))
    factors = [_density(tree, name, unknowns) for name, tree in priors.items()]
    factors += [bind(each, {"x": x}) for x in sample] if "x" in names_in(each) else [each]
    trees, ranged = (
        [likelihood, *priors.values()],
        set(map(canonical_name, re.findall(r"\w+", normalise(over)))),
    )
    ranges = [over, *(f"{name} {_wide_prior(name, trees)[1]}" for name in unknowns if name not in ranged)]
    return {"target": to_text(joined("mul", factors)), "over": "; ".join(filter(None, ranges))}


def _offer(typed: Mapping[str, Any]) -> OtherExperimentError | None:
    parameters = [parameter.name for parameter in read_parameters(typed.get("parameters", ""))]
    named = _named_priors(typed["prior"])
    prior, own_range = (typed["prior"], None) if named else split_domain(typed["prior"])
    known, over = [*parameters, *named, "x"], own_range or typed.get("over", "")
    likelihood, free = _parsed(typed["likelihood"], known)
    unknowns = [*(name for name in named if name in names_in(likelihood)), *free]
    if not unknowns:
        return None
    priors, in_prior = {}, dict.fromkeys(named)
    for name, text in (named or dict(zip(unknowns, prior.split(";"), strict=False))).items():
        priors[name], free = _parsed(text, known)
        in_prior |= dict.fromkeys([name] * is_distribution(priors[name], [name]) + free)
    if len(unknowns) < 2 and len(in_prior) < 2:
        return None
    setting = "prior" if len(in_prior) > 1 else "likelihood"
    unknowns, sample = list(dict.fromkeys([*unknowns, *in_prior])), _sample(typed["x"])
    if not over and all(is_distribution(tree, [name]) for name, tree in (*priors.items(), ("x", likelihood))):
        carried = {"model": _as_model(priors, likelihood, unknowns), "data": "\n".join(["x", *map(spell, sample)])}
    else:
        carried = _as_target(priors, likelihood, unknowns, sample, over)
    quantity = parse(typed["quantity"], [*parameters, *unknowns, "theta"])
    if quantity != Name("theta"):
        carried["show"] = to_text(substitute(quantity, {} if "theta" in unknowns else {"theta": Name(unknowns[0])}))
    carried |= {"parameters": typed["parameters"]} if parameters else {}
    *others, last = map(pretty, unknowns)
    reason = (
        f"{', '.join(others)} and {last} are unknown, and this tab takes one unknown. Markov chains take any number. "
        f"Or give all but one a value in the parameters ({unknowns[-1]} = 2)."
    )
    return OtherExperimentError(reason, setting, "chains", carried)


def refuse_several_unknowns(typed: Mapping[str, Any]) -> None:
    """Raises an error that carries the problem, with its data. Other faults are reported when each setting is read."""
    offer = None
    with suppress(SettingsError):
        offer = _offer(typed)
    if offer:
        raise offer
