"""Bayes factors between alternatives, such as the priors `A; B`, that are run side by side on the same data."""

from collections.abc import Sequence
from dataclasses import replace

from mcgui.base.numbers import short
from mcgui.plots.marks import Card, Entry
from mcgui.plots.roles import series_role
from mcgui.statistics.contrasts import difference, exponential, ratio
from mcgui.statistics.estimate import Estimate
from mcgui.statistics.weights import BAYES_FACTOR, EFFECTIVE_SIZE, LOG_MARGINAL, MARGINAL
from mcgui.study.cases import Cases
from mcgui.study.model import AnyCase

_EXACT_DIGITS = 5
_ROLE = series_role(4)  # after the colours of the usual proposals and of the numerator


def _marginal(case: AnyCase, name: str, at: int) -> Estimate:
    """Returns it from the proposal whose draws are worth the most."""
    sizes = [running.estimate(at).value or 0.0 for running in case.named(EFFECTIVE_SIZE)]
    return case.named(name)[sizes.index(max(sizes))].estimate(at)


def _factor(case: AnyCase, first: AnyCase, at: int) -> Estimate | None:
    name = LOG_MARGINAL if case.named(LOG_MARGINAL) and first.named(LOG_MARGINAL) else MARGINAL
    pair = [_marginal(each, name, at) for each in (first, case)]
    if any(each.value is None for each in pair):
        return None

    def divided(top: Estimate, bottom: Estimate) -> Estimate:
        return ratio(top, bottom, False) if name == MARGINAL else exponential(difference(top, bottom, False))

    exact = divided(*(Estimate("", "", each.exact) for each in pair)).value
    return replace(divided(*pair), name=BAYES_FACTOR, n=pair[0].n, exact=exact)


def bayes_factors(plan: Cases, cases: Sequence[AnyCase], at: int) -> dict[int, Estimate]:
    """Returns, by the index of each later alternative, the factor in favour of the first over it."""
    factors = {}
    for index, scope in enumerate(plan.scopes):
        first = next(place for place, other in enumerate(plan.scopes) if other.values == scope.values)
        differing = {each.setting for each in scope.variant if each not in plan.scopes[first].variant}
        if differing & {"prior", "likelihood"} and (factor := _factor(cases[index], cases[first], at)):
            factors[index] = replace(factor, case=f"{plan.label(first)} against {plan.label(index)}")
    return factors


def factor_cards(factor: Estimate) -> list[Card]:
    words = " ".join([f"The marginal likelihoods' ratio, for {factor.case}.", *factor.notes])
    title = f"{BAYES_FACTOR} against it"
    cards = [Card(title, (Entry("", factor.text),), "", _ROLE, factor.low is None, words)]
    if factor.exact is not None:
        cards.append(Card(f"Exact {BAYES_FACTOR}", (Entry("", short(factor.exact, _EXACT_DIGITS)),), "", "ink"))
    return cards
