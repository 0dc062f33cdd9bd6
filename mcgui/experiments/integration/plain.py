"""Plain sampling, and two ways to cancel part of its noise: antithetic pairs and a control variate."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcgui.core.estimate import Counts, Track
from mcgui.core.intervals import CARRIERS, ROUNDING, Spread, judge, mean_track
from mcgui.core.region import Points
from mcgui.core.scope import Scope
from mcgui.core.streams import Stream
from mcgui.core.sums import FIRST_BLOCK, Batch, Block, Tally, accumulate, blocks
from mcgui.experiments.integration.cells import root_mean_square, whole_rule
from mcgui.experiments.integration.integrand import Integrand
from mcgui.experiments.integration.method import ADVICE, NAME, PATTERN, Method, Progress
from mcgui.experiments.integration.survey import MOST_DIMENSIONS, Survey, survey
from mcgui.formula.distribution import uniforms
from mcgui.formula.errors import SettingsError
from mcgui.formula.tree import Array


class Plain(Method):
    name, label = "plain", "Plain"

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        def draw(block: Block) -> Batch:
            points, weight = self.integrand.region.sample(stream.generator(block.index), block.size)
            height, terms = self.integrand.evaluate(points, weight)
            return Batch(terms, shown=self.integrand.shown(points, height))

        return self.progress(accumulate(blocks(self.draws, self.integrand.block), self.marks, draw, detail), self.draws)

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        tally = progress.tally
        return self.vouched(mean_track(NAME, self.name, tally.n, tally.a), tally.a, survey)


class _Reduced(Method):
    """A mean of independent terms `a` that vary less than the plain terms `b` they are made from."""

    def cube(self, stream: Stream, block: Block) -> Array:
        return uniforms(stream.generator(block.index), self.integrand.dimensions * block.size).reshape(-1, block.size)

    def residual(self, u: Array, weights: Array) -> Array:
        """The terms less their mean, at the nodes of a rule in one variable."""
        raise NotImplementedError

    @cached_property
    def true_sd(self) -> float | None:
        if self.cuts is None:
            return None
        u, weights = whole_rule(np.append(self.cuts, 1 - self.cuts))
        return root_mean_square(self.residual(u[None], weights), weights)

    def examine(self) -> None:
        _ = self.true_sd

    def judged(self, tally: Tally, cost: int, survey: Survey | None, doubt: float = 0.0) -> Track:
        size = np.abs(tally.b.mean) + np.nan_to_num(tally.b.sd) + doubt / ROUNDING
        track = mean_track(NAME, self.name, tally.n * cost, tally.a, tally.n * cost, size)
        true_sd = self.true_sd if survey else None
        # Terms that agree to rounding are the method working perfectly, unless quadrature knows better.
        noise = 100 * ROUNDING * size
        perfect = (tally.a.sd <= noise) & ((true_sd or 0.0) <= noise)
        sd, effective = (np.where(perfect, np.inf, column) for column in (tally.a.sd, tally.a.effective))
        carriers = CARRIERS if survey is None or survey.spreads[0].sd is None else CARRIERS // 2
        track = self.vouched(track, tally.b, survey, tally.a.n)
        rejudged = judge(track, tally.a.n, sd, effective, Spread(true_sd), ADVICE, carriers)
        return replace(rejudged, verdict=np.where(np.isnan(track.se), track.verdict, rejudged.verdict))


class Antithetic(_Reduced):
    """Each point u is paired with 1 − u. The pairs, not the points, are independent."""

    name, label = "antithetic", "Antithetic"

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        super().__init__(integrand, marks, scope)
        if self.draws < 2:
            raise SettingsError("Antithetic sampling needs at least one pair. Take 2 draws or more.", "draws")

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        def draw(block: Block) -> Batch:
            u = self.cube(stream, block)
            mirrored = self.integrand.evaluate(*self.integrand.region.from_unit(np.minimum(1 - u, 1 - 2.0**-53)))[1]
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            mirrored += terms
            mirrored *= 0.5
            return Batch(mirrored, terms, self.integrand.shown(points, height))

        pairs = np.unique(self.marks[self.marks > 1] // 2)
        plan = blocks(int(pairs[-1]), self.integrand.block, FIRST_BLOCK // 2)
        return self.progress(accumulate(plan, pairs, draw, detail), int(pairs[-1]), cost=2)

    def residual(self, u: Array, weights: Array) -> Array:
        pairs = np.nan_to_num(
            (self.integrand.at(u) + self.integrand.at(np.minimum(1 - u, 1 - 2.0**-53))) / 2, posinf=0, neginf=0
        )
        return np.asarray(pairs - np.average(pairs, weights=weights))

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        return self.judged(progress.tally, 2, survey)

    def latest(self, progress: Progress, at: int, count: int) -> Array:
        return super().latest(progress, at // 2, count)

    def pattern(self, stream: Stream, progress: Progress, at: int) -> Points:
        u = self.cube(stream, Block(0, 0, PATTERN // 2))
        return self.integrand.region.from_unit(np.stack([u, 1 - u], axis=2).reshape(len(u), -1))[0]


class Control(_Reduced):
    """Subtracts the best multiple of functions whose integrals are known.

    The multiples are fitted to the first block and then fixed, which leaves a bias of order 1/n, far below the error.
    """

    name, label = "control", "Control variate"

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        super().__init__(integrand, marks, scope)
        self.typed: Integrand | None = None
        self.known = self.doubt = 0.0
        if getattr(scope.settings, "control", None):
            formula, _ = scope.formula("control", integrand.region.names)
            self.typed = Integrand(formula, integrand.region, "control")
            self.typed.refuse_if_undefined()
            found = survey(self.typed)
            if flaw := found.spreads[0].flaw:
                raise SettingsError(
                    f"This cannot serve as a control variate: {flaw.label}. Choose a tamer one.", "control"
                )
            if not found.exact:
                raise SettingsError(
                    "A control variate needs a known integral, and quadrature found none. Use a sum of simple "
                    f"terms with at most {MOST_DIMENSIONS} variables each.",
                    "control",
                )
            self.known, self.doubt = found.exact.value, found.exact.error

    def _controls(self, u: Array) -> Array:
        """Rows with mean zero: the typed control, or a line and a parabola along each of the first variables."""
        if self.typed:
            return (self.typed.at(u) - self.known)[None]
        line = u[: max(1, min(self.draws, FIRST_BLOCK) // 100)] - 0.5
        return np.vstack([line, line * line - 1 / 12])

    @staticmethod
    def _fit(controls: Array, terms: Array, weights: Array) -> Array:
        rows = np.nan_to_num(np.vstack([controls, terms]), posinf=0, neginf=0)
        rows = rows - np.average(rows, axis=1, weights=weights)[:, None]
        scales = np.abs(rows).max(axis=1)
        scales[scales == 0] = 1.0
        rows = rows / scales[:, None] * np.sqrt(weights)
        products = np.einsum("in,jn->ij", rows, rows)
        fitted = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-10)[0]
        return np.asarray(fitted * scales[-1] / scales[:-1])

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        multiples: list[Array] = []

        def draw(block: Block) -> Batch:
            controls = self._controls(u := self.cube(stream, block))
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            if not multiples:
                multiples.append(self._fit(controls, terms, np.ones(block.size)))
            return Batch(
                terms - np.einsum("i,in->n", multiples[0], controls), terms, self.integrand.shown(points, height)
            )

        for progress in self.progress(
            accumulate(blocks(self.draws, self.integrand.block), self.marks, draw, detail), self.draws
        ):
            yield replace(progress, own=self.doubt * float(np.abs(multiples[0]).max()))

    def residual(self, u: Array, weights: Array) -> Array:
        controls, terms = self._controls(u), self.integrand.at(u)
        left = np.nan_to_num(terms - self._fit(controls, terms, weights) @ controls, posinf=0, neginf=0)
        return np.asarray(left - np.average(left, weights=weights))

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        return self.judged(progress.tally, 1, survey, progress.own)
