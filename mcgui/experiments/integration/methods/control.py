"""Control variates, which cancel the part of an integrand that a known function explains."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import FIRST_BLOCK, Block, blocks
from mcgui.base.columns import Columns
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import told_apart
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import ADVICE, MethodOptions, Progress, term_columns
from mcgui.experiments.integration.methods.reduced import Reduced
from mcgui.reference.integral import MOST_DIMENSIONS, integral_reference
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.diagnostics import diagnosis
from mcgui.statistics.estimate import RunningEstimate

_DRAWS_PER_VARIABLE = 100  # of the first block, for each variable given controls, so that the fit is not noise
_COLLINEAR = 1e-10  # a combination of controls with relatively less variance than this is left out of the fit


class Control(Reduced[float]):
    """Subtracts the best multiple of functions whose integrals are known.

    The multiples are fitted to the first block and then fixed, which leaves a bias of order 1/n, far below the error.
    """

    name, label = "control", "Control variate"

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        self.typed: Integrand | None = None
        self.known = self.known_error = 0.0
        if options.control:
            formula, _ = options.scope.formula("control", integrand.region.names)
            self.typed = Integrand(formula, integrand.region, "control")
            self.typed.refuse_if_undefined()
            found = integral_reference(self.typed)
            if defect := found.variances[0].defect:
                fault = diagnosis(defect, ADVICE).reason.label
                raise SettingsError(f"This cannot serve as a control variate: {fault}. Choose a tamer one.", "control")
            if not found.exact:
                raise SettingsError(
                    "A control variate needs a known integral, and none was found. Use sums and products of simple "
                    f"parts with at most {MOST_DIMENSIONS} variables each, or a function of a sum or a norm.",
                    "control",
                )
            self.known, self.known_error = found.exact.value, found.exact.error

    def _controls(self, u: Array) -> Array:
        """Returns rows with mean zero: the typed control, or a line and a parabola in each of the first variables."""
        if self.typed:
            return (self.typed.at(u) - self.known)[None]
        line = u[: max(1, min(self.draws, FIRST_BLOCK) // _DRAWS_PER_VARIABLE)] - 0.5
        return np.vstack([line, line * line - 1 / 12])

    @staticmethod
    def _fit(controls: Array, terms: Array, weights: Array) -> Array:
        rows = np.nan_to_num(np.vstack([controls, terms]), posinf=0, neginf=0)
        rows = rows - np.average(rows, axis=1, weights=weights)[:, None]
        scales = np.abs(rows).max(axis=1)
        scales[scales == 0] = 1.0
        rows = rows / scales[:, None] * np.sqrt(weights)
        products = np.einsum("in,jn->ij", rows, rows)
        fitted = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=_COLLINEAR)[0]
        return np.asarray(fitted * scales[-1] / scales[:-1])

    def _drawing(self, stream: Stream, multiples: list[Array]) -> Drawing:
        """Returns a drawing whose first block puts the fitted multiples in the list."""

        def draw(block: Block) -> Batch:
            controls = self._controls(u := self.cube(stream, block))
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            if not multiples:
                multiples.append(self._fit(controls, terms, np.ones(block.size)))
            left = terms - np.einsum("i,in->n", multiples[0], controls)
            columns = partial(term_columns, points, height, weight, left)
            return Batch(left, terms, (*self.integrand.shown(points, height, weight), left), columns=columns)

        return Drawing(blocks(self.draws, self.integrand.block), draw)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[float]]:
        multiples: list[Array] = []
        for progress in self.progress(self._drawing(stream, multiples).sums(self.checkpoints, detail), self.draws):
            yield Progress(progress.done, progress.moments, self.known_error * float(np.abs(multiples[0]).max()))

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        return at, self._drawing(stream, []).columns()

    def adjustment(self, term: float, own: Array) -> str:
        return f", which the control makes {told_apart(term, float(own[0]))[1]}"

    def residual(self, u: Array, weights: Array) -> Array:
        controls, terms = self._controls(u), self.integrand.at(u)
        left = np.nan_to_num(terms - self._fit(controls, terms, weights) @ controls, posinf=0, neginf=0)
        return np.asarray(left - np.average(left, weights=weights))

    def running_estimate(self, progress: Progress[float], reference: IntegralReference | None) -> RunningEstimate:
        return self.checked_mean(progress.moments, reference, progress.learned)
