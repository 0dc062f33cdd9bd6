"""One integral, by each of the chosen methods."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.adaptive import Adaptive
from mcgui.experiments.integration.methods.antithetic import Antithetic
from mcgui.experiments.integration.methods.control import Control
from mcgui.experiments.integration.methods.importance import Importance
from mcgui.experiments.integration.methods.method import ADVICE, Method, Progress
from mcgui.experiments.integration.methods.plain import Plain
from mcgui.experiments.integration.methods.sobol import Sobol
from mcgui.experiments.integration.methods.stratified import Stratified
from mcgui.experiments.integration.views import Views
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.domain import variables_of
from mcgui.language.writing import write_integral
from mcgui.plots.cards import result_cards
from mcgui.plots.marks import Card, Plot
from mcgui.probability.region import Region
from mcgui.reference.findings import Survey
from mcgui.reference.integral import survey
from mcgui.reference.integrand import Integrand
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import against
from mcgui.statistics.estimate import Track
from mcgui.statistics.weights import EFFECTIVE_SIZE
from mcgui.study.model import Case, Model, Together, in_step, timeline

# The order fixes each method's random stream, so saved runs depend on it: add new methods at the end.
METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Plain, Antithetic, Stratified, Control, Importance, Sobol, Adaptive)
}
_ROLES = {"plain": 0, "sobol": 1, "stratified": 2, "importance": 3, "antithetic": 4, "control": 5, "adaptive": 6}

IntegrationCase = Case[Together[Progress], Survey]


@dataclass(frozen=True)
class _Problem:
    """What a survey depends on, so that other draws or methods do not repeat it."""

    key: tuple[object, ...]
    integrand: Integrand = field(compare=False)
    proposal: Region | None = field(compare=False)


@lru_cache(maxsize=16)
def surveyed(problem: _Problem) -> Survey:
    return survey(problem.integrand, problem.proposal)


class IntegrationModel(Model[Together[Progress], Survey]):
    pages = ("Convergence", "Points")

    def __init__(self, scope: Scope, methods: list[str], draws: int) -> None:
        clauses = scope.domain("over")
        tree, is_mean = scope.averaged("formula", variables_of(clauses))
        if is_mean and (ranged := [clause.variables[0] for clause in clauses if clause.bounds]):
            raise SettingsError(f"E[…] and P(…) need a distribution, as in {ranged[0]} ~ Uniform(0, 1).", "over")
        with naming("over"):
            region = Region.of(clauses, scope.values)
        self.integrand = Integrand(Formula(tree, scope.values), region).checked()
        self.reading = write_integral(tree, clauses)
        self.marks, self.precision = timeline(draws), scope.optional_number("precision")
        self.methods = [METHODS[name](self.integrand, self.marks, scope) for name in methods]
        given = scope.settings.values()
        self.path_band = given["band"] == "path"
        proposal = next((method.proposal for method in self.methods if isinstance(method, Importance)), None)
        self._problem = _Problem(
            (tree, clauses, given.get("proposal"), *scope.values.items()), self.integrand, proposal
        )

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[Progress]]:
        runs = [method.simulate(stream.child(list(METHODS).index(method.name)), detail) for method in self.methods]
        return in_step(runs, int(self.marks[-1]))

    def examine(self) -> Survey:
        for method in self.methods:
            method.examine()
        return surveyed(self._problem)

    def tracks(self, state: Together[Progress], reference: Survey | None) -> list[Track]:
        tracks, sizes = [], []
        for method, progress in zip(self.methods, state.parts, strict=True):
            track = against(method.track(progress, reference), reference.exact if reference else None, ADVICE)
            tracks.append(replace(track, role=_ROLES[method.name], sparse=track.units is None))
            if isinstance(method, Importance):
                sizes.append(method.effective_size(progress))
        return tracks + sizes

    @cached_property
    def _views(self) -> Views:
        return Views(self.integrand, self.methods)

    def plots(self, case: IntegrationCase, at: int, page: str) -> list[Plot]:
        if page == "Points":
            return self._views.points(case.state.parts, case.leading, at, case.stream.child(len(METHODS)))
        return self._views.convergence(case.state.parts, case.leading, at, self.path_band)

    def cards(self, case: IntegrationCase, at: int, page: str) -> list[Card]:
        plain = next((track.estimate(at).se for track in case.leading if track.case == "plain"), None)
        remarks = []
        for track in case.leading:
            se, remark = track.estimate(at).se, ""
            if plain and se and track.case != "plain":
                gain = plain / se
                remark = ", exact to rounding" if gain > 1e9 else f", {short(max(gain, 1 / gain), 2)}× "
                remark += "" if gain > 1e9 else "narrower" if gain >= 1 else "wider"
            if track.case == "importance" and (size := case.named(EFFECTIVE_SIZE)[0].estimate(at).value):
                remark += f", ESS {size:,.0f}"
            remarks.append(remark)
        return result_cards(case.leading, at, remarks)
