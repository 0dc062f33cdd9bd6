"""Reverse-mode derivatives, written as more nodes of the same graph, so that they are simplified as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.derivatives import DERIVATIVES, central_difference
from mcgui.probability.posterior.kernel.arithmetic import Term, combine, factors_of, multiply, product, terms_of
from mcgui.probability.posterior.kernel.formulas import by_rule
from mcgui.probability.posterior.kernel.functions import call, where
from mcgui.probability.posterior.kernel.graph import ONE, ZERO, Node, compact, in_order, node, writing
from mcgui.probability.posterior.kernel.vectors import cumulative, scatter, spread, stack, take, total, transform

Shares = Iterator[tuple[Node, Term]]  # arguments, each with what it adds to their adjoints

_select = partial(where, is_strict=False)  # a test inside an untaken branch may be undefined
_DERIVATIVES = DERIVATIVES | {
    "log_abs": ("1/x",),
    "ndtr": ("dnorm(x, 0, 1)",),
    "log_ndtr": ("sqrt(2/pi)/erfcx(-x/sqrt(2))",),
    # These two only come together, so the jumps in their slopes, which cancel, are left out of both.
    "larger": ("0.5", "0.5"),
    "bend": ("tanh(x/2)/2",),
}


def adjoints(result: Node) -> dict[Node, Node]:
    """Returns the derivative of a number by each input that it has one for."""
    shares: dict[Node, list[Term]] = defaultdict(list, {result: [(1.0, ONE)]})
    in_branch: set[Node] = set()
    found = {}
    for x in reversed(in_order([result])):
        if not x.is_smooth or x not in shares:
            continue
        raise_if_cancelled()
        adjoint = combine(shares.pop(x))
        if x.op == "where" or x in in_branch:
            in_branch.update(x.args)
        if x.op == "input":
            found[x] = adjoint
        rule = _RULES.get(x.op) or partial(_of_elementwise, is_in_branch=x in in_branch)
        for arg, share in rule(x, adjoint):
            shares[arg].append(share)
    return found


def _onto(arg: Node, x: Node, share: Node) -> tuple[Node, Term]:
    """Returns a share for an argument, summed over the elements if the argument is one number for all."""
    return arg, (1.0, share if arg.rows == x.rows else total(share, x.rows))


def _of_elementwise(x: Node, adjoint: Node, is_in_branch: bool) -> Shares:
    for at, arg in enumerate(x.args):
        if arg.is_smooth:
            share = multiply(adjoint, _slope(x, at))
            # An untaken branch may have no slope, and 0 times that is still undefined.
            yield _onto(arg, x, _select(adjoint, share, ZERO) if is_in_branch else share)


def _slope(x: Node, at: int) -> Node:
    if x.op == "product":
        return combine([(x.data[at], product([*factors_of(x), (x.args[at], -1.0)]))])
    if x.op in _DERIVATIVES and (text := _DERIVATIVES[x.op][at]):
        return by_rule(text, x.args, f=x)

    def slope(*args: Array) -> Array:
        return np.asarray(central_difference(lambda moved: _value(x, [*args[:at], moved, *args[at + 1 :]]), args[at]))

    return node(f"slope of {x.op}", x.args, writing(slope), key=at)


def _value(x: Node, args: list[Numeric]) -> Array:
    assert x.write is not None
    x.write(*args, out=(out := np.empty((x.rows, max(np.shape(arg)[1] for arg in args)))))
    return out


def _of_sum(x: Node, adjoint: Node) -> Shares:
    terms = [(weight, source) for weight, source in terms_of(x)[0] if source.is_smooth]
    if not x.is_finite:
        # Where b·log(dose) is infinite, whatever finite value comes of it does not change with b.
        terms = [(compact(np.nan_to_num(weight, posinf=0, neginf=0))[0], source) for weight, source in terms]
    yield from ((source, (weight, adjoint)) for weight, source in terms if source.rows == x.rows)
    # The coefficients of a linear predictor share one matrix product.
    if numbers := [(weight, source) for weight, source in terms if source.rows < x.rows]:
        matrix = np.empty((len(numbers), x.rows))
        for row, (weight, _) in zip(matrix, numbers, strict=True):
            row[:] = np.ravel(weight)
        sums = transform(matrix, adjoint)
        yield from ((source, (1.0, take(sums, np.array([at])))) for at, (_, source) in enumerate(numbers))


def _of_choice(x: Node, adjoint: Node) -> Shares:
    *tests, yes, no = x.args
    test = tests[0] if tests else call(">=" if x.op == "max" else "<=", yes, no)
    if yes.is_smooth:
        yield _onto(yes, x, _select(test, adjoint, ZERO))
    if no.is_smooth:
        yield _onto(no, x, _select(test, ZERO, adjoint))


def _of_slice(x: Node, adjoint: Node) -> Shares:
    vector, before = x.args[0], int(x.data[0])
    if adjoint.rows == 1:
        yield vector, (np.bincount(x.data, minlength=vector.rows)[:, None].astype(float), adjoint)
    else:
        parts = (ZERO, before), (adjoint, x.rows), (ZERO, vector.rows - before - x.rows)
        yield vector, (1.0, stack([spread(part, rows) for part, rows in parts if rows]))


def _of_stack(x: Node, adjoint: Node) -> Shares:
    start = 0
    for part in x.args:
        if part.is_smooth:
            yield part, (1.0, take(adjoint, np.arange(start, start + part.rows)))
        start += part.rows


def _of_pick(x: Node, adjoint: Node) -> Shares:
    vector, places = x.args

    def sums(shares: Array, places: Array, out: Array) -> None:
        rows, chains = out.shape
        cells = np.clip(places.astype(np.intp) - 1, 0, rows - 1) * chains + np.arange(chains)
        out[...] = np.bincount(cells.ravel(), np.broadcast_to(shares, cells.shape).ravel(), out.size).reshape(out.shape)

    yield vector, (1.0, node("unpick", [adjoint, places], sums, rows=vector.rows))


def _of_cumsum(x: Node, adjoint: Node) -> Shares:
    backwards = np.arange(x.rows)[::-1]
    yield x.args[0], (1.0, take(cumulative(take(adjoint, backwards), x.rows), backwards))


def _of_extreme(x: Node, adjoint: Node) -> Shares:
    is_chosen = call("==", x.args[0], x)
    yield x.args[0], (1.0, product([(adjoint, 1.0), (is_chosen, 1.0), (total(is_chosen, is_chosen.rows), -1.0)]))


def _of_prod(x: Node, adjoint: Node) -> Shares:
    def others(values: Array) -> Array:
        ones = np.ones_like(values[:1])
        before, after = (np.cumprod(np.concatenate([ones, part]), axis=0) for part in (values[:-1], values[:0:-1]))
        return np.asarray(before * after[::-1])

    yield x.args[0], (1.0, _select(adjoint, multiply(adjoint, node("others", x.args, writing(others))), ZERO))


def _of_general(x: Node, adjoint: Node) -> Shares:
    def shares(at: int, adjoint: Array, *args: Array) -> Array:
        def moved(row: int, value: Numeric) -> Array:
            vector = np.array(args[at])
            vector[row] = value
            return _value(x, [*args[:at], vector, *args[at + 1 :]])

        found = np.empty(args[at].shape)
        for row, values in enumerate(args[at]):
            raise_if_cancelled()
            slopes = central_difference(partial(moved, row), values)
            found[row] = np.where(adjoint == 0, 0, adjoint * slopes).sum(axis=0)
        return found

    for at, arg in enumerate(x.args):
        if arg.is_smooth:
            write = writing(partial(shares, at))
            yield arg, (1.0, node("differences", [adjoint, *x.args], write, rows=arg.rows, key=(x.key, at)))


_RULES: dict[str, Callable[[Node, Node], Shares]] = {
    **dict.fromkeys(("where", "max", "min"), _of_choice),
    "sum": _of_sum,
    "slice": _of_slice,
    "stack": _of_stack,
    "pick": _of_pick,
    "cumsum": _of_cumsum,
    "extreme": _of_extreme,
    "prod": _of_prod,
    "general": _of_general,
    "spread": lambda x, adjoint: iter([_onto(x.args[0], x, adjoint)]),
    "take": lambda x, adjoint: iter([(x.args[0], (1.0, scatter(adjoint, x.data, x.args[0].rows)))]),
    "matrix": lambda x, adjoint: iter([(x.args[0], (1.0, transform(x.data.T, adjoint)))]),
}
