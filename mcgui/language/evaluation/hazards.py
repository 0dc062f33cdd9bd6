"""Where floating point can give a finite number that is wrong, as far as the shape of a formula tells."""

from functools import lru_cache

from mcgui.language.distributions.families import DENSITIES, PROBABILITIES, QUANTILES
from mcgui.language.tree import CONDITIONS, Apply, Node, Number, is_op, operands

# Their value hangs on how far the argument is from ±1, of which a float that is close keeps few digits.
_STEEP_AT_ONE = frozenset(("log", "log2", "log10", "log1p", "acos", "acosh", "atanh", "logit", "erfinv", *QUANTILES))
# Their values often cancel exactly, as in max(x, 1) − 1, and nothing is lost then.
_PIECEWISE = (*CONDITIONS, "max", "min", "ifelse", "abs", "floor", "ceil", "round", "sign", "mod")
_NEVER_NEGATIVE = ("exp", "abs", "sqrt", "cosh", "sech", "erfc", "expit", *CONDITIONS, *DENSITIES, *PROBABILITIES)
_GENTLE_AT_ZERO = ("exp", "expm1", "log1p", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "erf", "max", "min")
_LARGEST_GENTLE_POWER = 1e3  # a power multiplies the rounding of its base by this at most


def _is_nonnegative(node: Node) -> bool:
    if not isinstance(node, Apply):
        return isinstance(node, Number) and node.value >= 0
    if node.op == "pow":
        base, exponent = node.args
        return (isinstance(exponent, Number) and exponent.value % 2 == 0) or _is_nonnegative(base)
    return all(map(_is_nonnegative, node.args)) if node.op in ("add", "mul", "div") else node.op in _NEVER_NEGATIVE


def _is_wave(node: Node) -> bool:
    """Returns whether this is like 2 sin x. Sums of such terms only pass through zero, and stay near it nowhere."""
    factors = [part for part in operands(node, "mul") if not (isinstance(part, Number) and part.value > 0)]
    return bool(factors) and all(is_op(factor, "sin", "cos") for factor in factors)


def is_plain(node: Node) -> bool:
    """Returns whether this is like 3x²y, which holds no small part beside a large one."""
    if not isinstance(node, Apply) or node.op in _PIECEWISE:
        return True
    if node.op == "pow":
        return isinstance(node.args[1], Number) and is_plain(node.args[0])
    return node.op in ("neg", "mul", "div") and all(map(is_plain, node.args))


@lru_cache(maxsize=4096)
def may_cancel(node: Node) -> bool:
    """Returns whether this very operation may need digits that its operands have rounded away."""
    if not isinstance(node, Apply):
        return False
    if node.op == "add":
        return not any(all(map(test, node.args)) for test in (is_plain, _is_nonnegative, _is_wave))
    return steep_argument(node) is not None


def steep_argument(node: Apply) -> int | None:
    """Returns the place of an argument that is computed, and whose distance from ±1 decides the value."""
    last = node.args[-1]
    if node.op in DENSITIES and DENSITIES[node.op].trials:
        return None if is_plain(last) else len(node.args) - 1
    is_high_power = node.op == "pow" and not (isinstance(last, Number) and abs(last.value) <= _LARGEST_GENTLE_POWER)
    return 0 if (is_high_power or node.op in _STEEP_AT_ONE) and not is_plain(node.args[0]) else None


@lru_cache(maxsize=4096)
def cancelling_levels(node: Node) -> int:
    """Returns how many operations that may cancel lie one within another."""
    return may_cancel(node) + max(map(cancelling_levels, node.args)) if isinstance(node, Apply) else 0


def magnifies_underflow(node: Apply) -> bool:
    """Returns whether this function or power can tell 10⁻⁴⁰⁰ from 0, as a root, a logarithm or a comparison can."""
    if node.op == "pow":
        return not (isinstance(node.args[1], Number) and node.args[1].value >= 1)
    return node.op not in _GENTLE_AT_ZERO
