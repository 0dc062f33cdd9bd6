"""One integral, by each of the chosen methods."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from mcgui.base.caching import cached_property
from mcgui.base.columns import WEIGHT, DrawSeries
from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.adaptive import Adaptive
from mcgui.experiments.integration.methods.antithetic import Antithetic
from mcgui.experiments.integration.methods.control import Control
from mcgui.experiments.integration.methods.draw import Draw
from mcgui.experiments.integration.methods.importance import Importance
from mcgui.experiments.integration.methods.method import (
    ADVICE,
    TERM,
    Method,
    MethodOptions,
    Progress,
)
from mcgui.experiments.integration.methods.plain import Plain
from mcgui.experiments.integration.methods.sobol import Sobol
from mcgui.experiments.integration.methods.stratified import Stratified
from mcgui.experiments.integration.step import narrate
from mcgui.experiments.integration.views import Views
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.domain import variables_of
from mcgui.language.writing import write_integral
from mcgui.plots.cards import result_cards
from mcgui.plots.marks import Card, Plot
from mcgui.plots.roles import PROPOSAL
from mcgui.probability.region import Region
from mcgui.reference.integral import integral_reference
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.sample import FeatureSample
from mcgui.reference.search.search import search
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import check_reference
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.weights import EFFECTIVE_SIZE
from mcgui.study.model import Case, Model, Page, Together, in_step, timeline

_CONVERGENCE_PAGE = Page(key="Convergence", label="Convergence")
_POINTS_PAGE = Page(key="Points", label="Points")

# The order fixes each method's random stream, so saved runs depend on it: add new methods at the end.
METHODS: dict[str, type[Method[Any]]] = {
    method.name: method for method in (Plain, Antithetic, Stratified, Control, Importance, Sobol, Adaptive)
}
# Importance sampling has the colour of its proposal. If that is free, it goes to one whose own is less distinct.
_ROLES = {"plain": 0, "importance": PROPOSAL, "sobol": 2, "stratified": 3, "adaptive": 4, "control": 5, "antithetic": 6}

IntegrationCase = Case[Together[Progress[Any]], IntegralReference]
_ROUNDING_GAIN = 1e9  # an interval this much narrower than the plain one is rounding alone


@dataclass(frozen=True)
class _Problem:
    """What a reference depends on, so that other draws or methods do not repeat it."""

    key: tuple[object, ...]
    integrand: Integrand = field(compare=False)
    proposal: Region | None = field(compare=False)


@lru_cache(maxsize=16)
def cached_reference(problem: _Problem) -> IntegralReference:
    return integral_reference(problem.integrand, problem.proposal)


@lru_cache(maxsize=4)
def cached_search(problem: _Problem) -> FeatureSample:
    return search(problem.integrand, problem.proposal)


def _own(stream: Stream, method: Method[Any]) -> Stream:
    return stream.child(list(METHODS).index(method.name))


class IntegrationModel(Model[Together[Progress[Any]], IntegralReference]):
    pages = (_CONVERGENCE_PAGE, _POINTS_PAGE)

    def __init__(
        self,
        scope: Scope,
        methods: list[str],
        draws: int,
        typed_proposal: str | None,
        control: str | None,
        path_band: bool,
    ) -> None:
        clauses = scope.domain("over")
        tree, is_mean = scope.averaged("formula", variables_of(clauses))
        if is_mean and (ranged := [clause.variables[0] for clause in clauses if clause.bounds]):
            raise SettingsError(f"E[…] and P(…) need a distribution, as in {ranged[0]} ~ Uniform(0, 1).", "over")
        with naming("over"):
            region = Region.of(clauses, scope.values)
        self.integrand = integrand = Integrand(Formula(tree, scope.values), region).checked()
        self.reading = write_integral(tree, clauses)
        self.checkpoints, self.precision = timeline(draws), scope.optional_number("precision")
        key = (tree, clauses, *scope.values.items())

        def search_under(proposal: Region | None) -> FeatureSample:
            return cached_search(_Problem((*key, proposal and typed_proposal), integrand, proposal))

        options = MethodOptions(scope, typed_proposal, control, search_under)
        self.methods = [METHODS[name](self.integrand, self.checkpoints, options) for name in methods]
        # A step shows one method: the first that is compared with plain draws.
        self._followed = next((index for index, name in enumerate(methods) if name != Plain.name), 0)
        takers = [method.name for method in (Importance, Adaptive, Control) if method.name in methods]
        self._roles = _ROLES | dict.fromkeys(takers[:1], PROPOSAL)
        self.path_band = path_band
        proposal = next((method.proposal for method in self.methods if isinstance(method, Importance)), None)
        self._problem = _Problem((*key, typed_proposal), self.integrand, proposal)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[Progress[Any]]]:
        runs = [method.simulate(_own(stream, method), detail) for method in self.methods]
        return in_step(runs, int(self.checkpoints[-1]))

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        return [
            DrawSeries(method.name, *method.replay(_own(stream, method), at), weighing=(WEIGHT, TERM))
            for method in self.methods
        ]

    def examine(self) -> IntegralReference:
        for method in self.methods:
            method.examine()
        return cached_reference(self._problem)

    def running_estimates(
        self, state: Together[Progress[Any]], reference: IntegralReference | None
    ) -> list[RunningEstimate]:
        running_estimates, sizes = [], []
        for method, progress in zip(self.methods, state.parts, strict=True):
            running = check_reference(
                method.running_estimate(progress, reference), reference.exact if reference else None, ADVICE
            )
            running_estimates.append(replace(running, role=self._roles[method.name], sparse=running.units is None))
            if isinstance(method, Importance):
                sizes.append(method.effective_size(progress))
        return running_estimates + sizes

    @cached_property
    def _views(self) -> Views:
        return Views(self.integrand, self.methods, self._followed)

    def plots(self, case: IntegrationCase, at: int, page: Page) -> list[Plot]:
        if page == _POINTS_PAGE:
            return self._views.points(case.state.parts, case.leading, at, case.stream.child(len(METHODS)))
        draw = None if case.hurried else self._draw(case, at)
        return self._views.convergence(case.state.parts, case.leading, at, self.path_band, draw)

    def _draw(self, case: IntegrationCase, at: int) -> Draw | None:
        return self.methods[self._followed].last_draw(case.state.parts[self._followed], self.before(at), at)

    def narration(self, case: IntegrationCase, at: int) -> str:
        label = self.methods[self._followed].label if len(self.methods) > 1 else ""
        return narrate(label, self._draw(case, at), case.leading[self._followed], self.before(at), at)

    def cards(self, case: IntegrationCase, at: int, page: Page) -> list[Card]:
        plain = next((running.estimate(at).se for running in case.leading if running.case == "plain"), None)
        remarks = []
        for running in case.leading:
            se, remark = running.estimate(at).se, ""
            if plain and se and running.case != "plain":
                gain = plain / se
                if gain > _ROUNDING_GAIN:
                    remark = ", exact to rounding"
                else:
                    remark = f", {short(max(gain, 1 / gain), 2)}× {'narrower' if gain >= 1 else 'wider'}"
            if running.case == "importance" and (size := case.named(EFFECTIVE_SIZE)[0].estimate(at).value):
                remark += f", {size:,.0f} effective draws"
            remarks.append(remark)
        cards = result_cards(case.leading, at, remarks)
        for index, running in enumerate(case.leading):
            if len(running.at) and not running.rows(at):
                cards[index] = replace(cards[index], footer=f"comes at draw {running.at[0]:,}")
        return cards
