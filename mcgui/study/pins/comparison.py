"""Pairs the present results with a pinned run's, and gives their differences and ratios."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mcgui.statistics.contrasts import difference, exponential, ratio
from mcgui.statistics.estimate import ACCEPTANCE_RATE, Estimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY
from mcgui.statistics.weights import BAYES_FACTOR, LOG_MARGINAL, MARGINAL
from mcgui.study.settings import ExperimentSettings
from mcgui.study.transform import TRANSFORMED

_OBSERVATIONS = {"x", "data"}  # marginal likelihoods of different data make no Bayes factor
_SAME_DATA = "This is a Bayes factor only if the parameters that differ leave the data the same."


@dataclass(frozen=True)
class Comparison:
    """A pinned result. If the present run has its like, then also present − pinned and present / pinned."""

    pinned: Estimate
    case: str  # of the two together
    difference: Estimate | None = None
    ratio: Estimate | None = None

    def estimates(self, label: str) -> list[Estimate]:
        pinned = replace(self.pinned, name=f"pinned {self.pinned.name}")
        cased = [(pinned, pinned.case), (self.difference, self.case), (self.ratio, self.case)]
        return [replace(each, case=", ".join(filter(None, (case, label)))) for each, case in cased if each]


def are_independent(first: ExperimentSettings, second: ExperimentSettings) -> bool:
    """Returns whether two runs share no source of error. Splits of one data set share it, whatever their seeds."""
    return first.seed != second.seed and not first.seed_shapes_problem


def _pairs(present: Sequence[Estimate], pinned: Sequence[Estimate]) -> list[tuple[Estimate | None, Estimate]]:
    """Returns each pinned result with the present one of its case. If no case is shared, a lone result meets all."""
    by_case = {each.case: each for each in present}
    if present and 1 in (len(present), len(pinned)) and not any(each.case in by_case for each in pinned):
        return [(now, then) for then in pinned for now in present]
    return [(by_case.get(then.case), then) for then in pinned]


def _main_names(present: Sequence[Estimate], pinned: Sequence[Estimate], differing: set[str]) -> list[str]:
    in_both = {each.name for each in present} & {each.name for each in pinned}
    marginal = LOG_MARGINAL if LOG_MARGINAL in in_both else MARGINAL
    leading = [each.name for each in pinned[:1]]
    if "transform" not in differing:
        leading += [f"{TRANSFORMED} {name}" for name in leading]
    return list(dict.fromkeys([*leading, MEAN, PROBABILITY, ACCEPTANCE_RATE, marginal]))


def _compared(now: Estimate, then: Estimate, independent: bool, differing: set[str]) -> Comparison:
    gap = difference(now, then, independent)
    quotient = exponential(gap) if then.name == LOG_MARGINAL else ratio(now, then, independent)
    name = f"{then.name} ratio"
    if then.name in (MARGINAL, LOG_MARGINAL):
        name = f"{MARGINAL} ratio" if differing & _OBSERVATIONS else BAYES_FACTOR
        if name == BAYES_FACTOR and "parameters" in differing:
            quotient = replace(quotient, notes=(*quotient.notes, _SAME_DATA))
    case = now.case if now.case == then.case else f"{now.case or 'present'} against {then.case or 'pinned'}"
    n = min(now.n or 0, then.n or 0) or None
    return Comparison(then, case, replace(gap, name=f"{then.name} difference", n=n), replace(quotient, name=name, n=n))


def comparisons(
    present: Sequence[Estimate], pinned: Sequence[Estimate], settings: tuple[ExperimentSettings, ExperimentSettings]
) -> Iterator[Comparison]:
    """Yields the pinned run's main results, each beside its like in the present run. No run meets itself."""
    independent, differing = are_independent(*settings), settings[0].differences(settings[1])
    is_same_run = not differing and list(present) == list(pinned)
    for name in _main_names(present, pinned, differing):
        nows, thens = ([each for each in side if each.name == name] for side in (present, pinned))
        for now, then in _pairs([] if is_same_run else nows, thens):
            yield _compared(now, then, independent, differing) if now else Comparison(then, then.case)
