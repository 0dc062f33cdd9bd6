"""Functions of vectors that are formulas of simpler ones. Each is given its arguments drawn once."""

from collections.abc import Sequence

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.model_parser import parse_in_model
from mcgui.language.tree import Node, Number

_ERROR_X, _ERROR_Y = "(var(x)/length(x))", "(var(y)/length(y))"
_POOLED_DF = "(length(x) + length(y) - 2)"
_POOLED = f"((length(x) - 1) var(x) + (length(y) - 1) var(y))/{_POOLED_DF}"
# The statistic and its degrees of freedom: of one sample, Welch's, and with equal variances.
_T_TESTS = (
    (f"mean(x)/sqrt{_ERROR_X}", "length(x) - 1"),
    (
        f"(mean(x) - mean(y))/sqrt({_ERROR_X} + {_ERROR_Y})",
        f"({_ERROR_X} + {_ERROR_Y})^2/({_ERROR_X}^2/(length(x) - 1) + {_ERROR_Y}^2/(length(y) - 1))",
    ),
    (f"(mean(x) - mean(y))/sqrt({_POOLED} * (1/length(x) + 1/length(y)))", _POOLED_DF),
)
# In x and y, for one argument, two and three.
COMPOSITES: dict[str, Sequence[str]] = {
    "anyDuplicated": ["any(duplicated(x)) * argmax(duplicated(x))"],
    "cov": ["", "sum((x - mean(x)) * (y - mean(y)))/(length(x) - 1)"],
    "head": ["", "x[1..y]"],
    "IQR": ["quantile(x, 0.75) - quantile(x, 0.25)"],
    "seq": ["", "x..y"],
    "t_statistic": [statistic for statistic, _ in _T_TESTS],
    "t_test_pvalue": [f"2 pt(-abs({statistic}), {df})" for statistic, df in _T_TESTS],
    "tail": ["", "x[(length(x) - y + 1)..length(x)]"],
    "weighted_mean": ["", "sum(x * y)/sum(y)"],
}
ARGUMENTS = ("x", "y")


def formula_of(op: str, args: Sequence[Node]) -> Node:
    """Returns the formula in `ARGUMENTS`. A third argument chooses a t test with equal variances."""
    if not all(isinstance(flag, Number) for flag in args[2:]):
        raise SettingsError("Whether the variances are equal must be TRUE or FALSE.")
    count = len(args) - (len(args) > 2 and isinstance(args[2], Number) and not args[2].value)
    return parse_in_model(COMPOSITES[op][count - 1], ARGUMENTS)
