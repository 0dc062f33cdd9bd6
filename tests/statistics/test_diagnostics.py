"""Which reason is given for withholding an interval, and in what words."""

from itertools import combinations
from string import Formatter

import numpy as np
import pytest

from mcgui.reference.variance import Defect, DefectKind
from mcgui.statistics.diagnostics import Advice, Reason, diagnosis
from mcgui.statistics.estimate import RunningEstimate

ADVICE = Advice(infinite_variance="Try a wider proposal.", undefined_mean="Try the median.")


def three_rows():
    at, ones = np.array([10, 20, 30]), np.ones(3)
    return RunningEstimate("mean", "", at, at, ones, 0.1 * ones, 0.8 * ones, 1.2 * ones)


def filled(reason):
    return reason.given(**{name: "Something" for _, name, _, _ in Formatter().parse(reason.template) if name})


def foremost(*reasons):
    running = three_rows()
    for reason in reasons:
        running = running.withholding(True, filled(reason))
    return running.diagnostic(30).reason


def test_the_earlier_reason_is_given_whichever_check_ran_first():
    for earlier, later in combinations(Reason, 2):
        assert foremost(earlier, later) is foremost(later, earlier) is earlier


@pytest.mark.parametrize(
    ("cause", "symptom"),
    [
        (Reason.BOUND_TOO_SMALL, Reason.GROSS_MISS),
        (Reason.DIVERGENT_INTEGRAL, Reason.INFINITE_VARIANCE),
        (Reason.UNDEFINED_MEAN, Reason.INFINITE_VARIANCE),
        (Reason.INFINITE_VARIANCE, Reason.LOW_VARIANCE_ESS),
        (Reason.DRIFT, Reason.NOT_DIFFUSING),
        (Reason.LEARNING, Reason.FEW_DRAWS),
        (Reason.NO_WEIGHT, Reason.OVERFLOW),
        (Reason.OVERFLOW, Reason.FEW_DRAWS),
        (Reason.MISSED_VARIANCE, Reason.GROSS_MISS),
        (Reason.FEW_DRAWS, Reason.LOW_VARIANCE_ESS),
    ],
)
def test_a_cause_comes_before_its_symptom(cause, symptom):
    assert foremost(symptom, cause) is cause


def test_each_row_has_its_own_reason():
    running = three_rows().withholding(np.array([True, True, False]), Reason.FEW_DRAWS.given())
    running = running.withholding(np.array([True, False, False]), Reason.LEARNING.given())
    found = [running.diagnostic(at) for at in (9, 10, 29, 30)]
    assert found == [None, Reason.LEARNING.given(), Reason.FEW_DRAWS.given(), None]
    assert running.stated.tolist() == [False, False, True]


def test_a_withheld_estimate_keeps_its_value_and_gives_one_reason():
    running = three_rows().withholding(True, Reason.GROSS_MISS.given()).withholding(True, Reason.CHECKING.given())
    estimate = running.estimate(30)
    assert (estimate.value, estimate.se, estimate.low, estimate.high) == (1, None, None, None)
    assert estimate.notes == (Reason.CHECKING.template,)


def test_every_reason_has_its_own_label_and_a_whole_sentence():
    assert len({reason.label for reason in Reason}) == len(Reason.__members__)
    for reason in Reason:
        sentence = filled(reason).sentence
        assert sentence[0].isupper(), reason
        assert sentence.endswith("."), reason


@pytest.mark.parametrize(
    ("kind", "reason", "ending"),
    [
        (DefectKind.DIVERGENT_INTEGRAL, Reason.DIVERGENT_INTEGRAL, "change the formula."),
        (DefectKind.UNDEFINED_MEAN, Reason.UNDEFINED_MEAN, ". Try the median."),
        (DefectKind.INFINITE_VARIANCE, Reason.INFINITE_VARIANCE, ". Try a wider proposal."),
    ],
)
@pytest.mark.parametrize("is_certain", [True, False])
def test_a_defect_is_named_with_its_place_its_certainty_and_its_advice(kind, reason, ending, is_certain):
    found = diagnosis(Defect(kind, "near x = 0", is_certain), ADVICE)
    assert found.reason is reason
    assert reason.is_lasting
    assert "near x = 0" in found.sentence
    assert found.sentence.endswith(ending)
    assert ("appears" in found.sentence) != is_certain
