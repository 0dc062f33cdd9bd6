"""Every reason for which an interval is withheld, with its words. `checks` holds the tests that most of them follow."""

from dataclasses import dataclass
from enum import Enum

from mcgui.reference.variance import Defect, DefectKind

_LASTING = True


class Reason(Enum):
    """A label for the card, a sentence, and whether more draws would leave it standing.

    Where several apply, the first in this list is given.
    """

    # Faults of the problem.
    BOUND_TOO_SMALL = (
        "M is too small",
        "M is too small: the target stands above the envelope, so the sample is biased{bias}.",
        _LASTING,
    )
    ROUNDING = (
        "lost to rounding",
        "The formula loses too many digits to rounding {where}, so the draws cannot be trusted. Rewrite it so that "
        "it does not subtract nearly equal numbers or pass through huge ones.",
        _LASTING,
    )
    IMPROPER_TARGET = (
        "it is not a distribution",
        "The target has no normalising constant: its mass appears to have no end {where}, so there is nothing for "
        "the chains to settle on. Bound the range, or give every unknown a proper prior.",
        _LASTING,
    )
    DIVERGENT_INTEGRAL = (
        "the integral diverges",
        "The integral of the absolute value {diverges} {where}, so the mean of the draws is undefined and never "
        "settles. Leave that part out of the range, or change the formula.",
        _LASTING,
    )
    UNDEFINED_MEAN = (
        "the mean is undefined",
        "The mean is undefined: its integral {diverges} {where}, so the average never settles.",
        _LASTING,
    )
    BARELY_INTEGRABLE = (
        "it may not converge",
        "The integrand grows so fast {where} that its integral either diverges or converges very slowly, so no ± can "
        "hold.",
        _LASTING,
    )
    INFINITE_VARIANCE = "infinite variance", "The variance {is_} infinite {where}, so no ± can hold.", _LASTING
    UNDECIDED = (
        "too extreme to check",
        "The values are too extreme {where} for floating point to follow, so no ± can be vouched for.",
        _LASTING,
    )
    INFINITE_DRAW = "a draw is infinite", "Some runs give an infinite value, so there is no mean or sd.", _LASTING
    INFINITE_QUANTILE = "it is infinite", "So many runs give an infinite value that a quantile may be infinite."
    DRIFT = "the walk drifts", "The walk drifts, so its squared distance grows as t² and it has no D.", _LASTING
    UNCONVERGED_FIT = "it did not converge", "The fit did not converge, so there is no result. Lower C.", _LASTING
    # Stages of a run.
    CHECKING = "checking", "The variance is still being checked."
    LEARNING = "still learning", "The proposal is still learning; the estimate proper starts once it is frozen."
    WARMING_UP = "warming up", "The chains are warming up, and these draws do not count."
    NOT_DIFFUSING = "not diffusing yet", "The walk is not diffusing yet. Take over {steps} steps."
    STILL_WALKING = "walkers remain", "Walkers that have not stopped could still move it, so {what}."
    # Chains that have not converged.
    MISSED_MODE = "a mode was missed", "No chain has found the mode near {place}, which has about {share} of the mass."
    DIVERGENT_PATHS = (
        "paths diverge",
        "Too many Hamiltonian paths diverge, so the target has a narrow part that the chains cannot enter.",
    )
    CHAINS_DISAGREE = (
        "the chains disagree",
        "The chains disagree{about}: each has seen only a part of the target, and R-hat is above {limit}.",
    )
    UNFORGOTTEN_START = (
        "the start still shows",
        "The chains have not forgotten their starts: their early draws differ from the later ones.",
    )
    FEW_ITERATIONS = "too few iterations", "The effective sample size is too small for a ±. Run more iterations."
    MISSED_TAIL = "a tail was missed", "The target has mass far beyond where the chains have been, enough to matter."
    # Draws that cannot vouch for an interval.
    NO_WEIGHT = "no draw has weight", "No draw has landed where the posterior lies."
    LOW_ESS = "tiny effective sample size", "The effective sample size is too small for a ±."
    OVERFLOW = "overflow", "The values overflow floating point. Divide the formula by a large constant.", _LASTING
    FEW_WALKERS = (
        "too few walkers",
        "There are too few walkers to judge the error. Take a few hundred or more.",
        _LASTING,
    )
    HEAVY_TAIL = (
        "a heavy tail",
        "The largest draws thin out so slowly that {what} may not exist, so the mean and the sd have no ±.",
    )
    UNSEEN_FEATURE = "a part is unseen", "{what} holds about {mass}, and {draws}."
    FEW_SPLITS = "too few splits", "There are too few splits to judge the error. Take {least} or more."
    MISSED_VARIANCE = (
        "a peak or tail was missed",
        "The draws have missed a peak, a tail or a rare event that carries much of the variance.",
    )
    EQUAL_DRAWS = (
        "every draw was the same",
        "Every draw gave the same value, so a peak or a rare event may have been missed.",
    )
    FEW_DRAWS = "too few draws", "There are too few draws to judge the error. Take more."
    LOW_VARIANCE_ESS = "a few draws carry it all", "A few draws carry nearly all the variance, so a ± would mislead."
    INFINITE_KURTOSIS = (
        "infinite fourth moment",
        "The sd has no ±: that needs the fourth moment, which appears to be infinite {where}.",
        _LASTING,
    )
    UNSURE_KURTOSIS = (
        "a few draws carry its error",
        "The sd has no ±: that needs the fourth moment, which rests on values too rare for these draws.",
    )
    GROSS_MISS = (
        "something was missed",
        "The estimate is much further from the exact value than chance allows, so something was missed.",
    )
    BENT_TRANSFORM = "transform", "The transform is undefined, or turns back, inside the interval. Take more draws."

    def __init__(self, label: str, template: str, is_lasting: bool = False) -> None:
        self.label, self.template, self.is_lasting = label, template, is_lasting

    def given(self, advice: str = "", **details: str) -> "Diagnostic":
        """Returns this reason with its sentence filled in, and with what to try."""
        return Diagnostic(self, f"{self.template.format(**details)} {advice}".strip())


RANKS = {reason: rank for rank, reason in enumerate(Reason)}


@dataclass(frozen=True)
class Diagnostic:
    """Why one estimate has no interval."""

    reason: Reason
    sentence: str


@dataclass(frozen=True)
class Advice:
    """What an experiment suggests trying, for each kind of trouble."""

    too_few: str = "Take more draws."
    infinite_variance: str = ""
    undefined_mean: str = ""


def diagnosis(defect: Defect, advice: Advice) -> Diagnostic:
    reason, fix = {
        DefectKind.DIVERGENT_INTEGRAL: (Reason.DIVERGENT_INTEGRAL, ""),
        DefectKind.UNDEFINED_MEAN: (Reason.UNDEFINED_MEAN, advice.undefined_mean),
        DefectKind.BARELY_INTEGRABLE: (Reason.BARELY_INTEGRABLE, ""),
        DefectKind.INFINITE_VARIANCE: (Reason.INFINITE_VARIANCE, advice.infinite_variance),
        DefectKind.ROUNDING: (Reason.ROUNDING, ""),
        DefectKind.UNDECIDED: (Reason.UNDECIDED, ""),
    }[defect.kind]
    diverges, is_ = ("diverges", "is") if defect.is_certain else ("appears to diverge", "appears to be")
    return reason.given(fix, where=defect.where, diverges=diverges, is_=is_)
