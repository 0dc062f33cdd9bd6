"""Writes down the operations on vectors, with the shape of each result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.syntax.vectors import INDEX, LIST, RANGE, VECTOR_FUNCTIONS
from mcgui.language.tree import Apply, Name, Number, apply, is_op, minus
from mcgui.probability.program.steps import NUMBER, Shape
from mcgui.probability.program.tape import Tape, Value, common_shape, vector_of
from mcgui.probability.program.vector_operations import ACCUMULATIONS, SUMMARIES

_ONE = Number(1.0)
_OF_ONE_NUMBER = ("sum", "prod", "mean", "min", "max")
_IN_PAIRS = "Show the two numbers, as in X; Y, and their scatter gives the correlation over the runs."
_OVER_ALL_RUNS = {
    "var": "Show it alone: its variance over all runs is the square of the sd in the results.",
    "cor": _IN_PAIRS,
    "cov": "Over all runs, a covariance is the mean of (X - a)(Y - b), with the two means for a and b.",
}


def is_vector_call(node: Apply) -> bool:
    """Returns whether this works on whole vectors. With several arguments, max and min go element by element."""
    if node.op in ("max", "min"):
        return len(node.args) == 1
    return node.op in (*VECTOR_FUNCTIONS, *SUMMARIES, "norm", "unique", LIST, INDEX, RANGE)


def vector_call(tape: Tape, op: str, args: Sequence[Value]) -> Value:
    if op == "unique":
        raise SettingsError("Write distinct(x) for the number of different values.")
    if op == INDEX:
        return _indexed(tape, *args)
    if op == RANGE:
        return count_up(tape, *args)
    if op == LIST:
        return _joined(tape, args)
    if op == "norm":
        vector = _joined(tape, args)
        squares = replace(vector, tree=apply("pow", vector.tree, Number(2.0)))
        return Value(apply("sqrt", _summary(tape, "sum", [squares]).tree))
    return _summary(tape, op, args) if op in SUMMARIES else _function(tape, op, args)


def _whole(tape: Tape, value: Value, what: str) -> int:
    if value.shape.is_vector or not tape.is_constant(value):
        raise SettingsError(f"{what} must be one number that is the same in every run.")
    if not (number := float(tape.numbers(value)[0])).is_integer():
        raise SettingsError(f"{what} must be a whole number, not {short(number)}.")
    return int(number)


def count_up(tape: Tape, first: Value, last: Value) -> Value:
    """Returns first..last. If that is random, it is as long as the longest run needs, and masked in the others."""
    if first.shape.is_vector or last.shape.is_vector:
        raise SettingsError("Each end of a range must be one number.")
    if tape.is_constant(first) and tape.is_constant(last):
        low, high = (_whole(tape, end, "The end of a range") for end in (first, last))
        return tape.constant(low + np.arange(float(vector_of(high - low + 1).length or 0)))
    before = tape.stored(Value(minus(first.tree, _ONE)))
    length = Value(tape.stored(Value(minus(last.tree, before))))
    counter = tape.call("count up", [length], Shape(0)).tree
    mask = tape.stored(Value(apply("<=", counter, length.tree), Shape(0)))
    assert isinstance(counter, Name) and isinstance(mask, Name)
    shape = tape.shapes[counter.name] = tape.shapes[mask.name] = Shape(0, mask.name, counter.name)
    return Value(apply("add", counter, before), shape)


def _refuse_unless_fixed(value: Value, what: str) -> None:
    if not value.shape.is_vector:
        raise SettingsError(f"{what} needs a vector, and this is one number in each run. Make one as in x[1..10] ~ ….")
    if value.shape.mask:
        raise SettingsError(
            f"{what} needs a vector that is equally long in every run. This one can only be summarised."
        )


def _joined(tape: Tape, parts: Sequence[Value]) -> Value:
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        if part.shape.is_vector:
            _refuse_unless_fixed(part, "A list")
    joined = tape.call(LIST, parts, vector_of(sum(part.shape.length or 1 for part in parts)))
    return replace(joined, is_condition=all(part.is_condition for part in parts))


def _indexed(tape: Tape, vector: Value, index: Value) -> Value:
    if not vector.shape.is_vector:
        raise SettingsError(
            "Only a vector has elements, and this is one number. For a product, write * before the bracket."
        )
    if index.is_condition and index.shape.is_vector:
        return _selected(tape, vector, index)
    _refuse_unless_fixed(vector, "An index")
    if (tape.numbers(index) < 0).all() if tape.is_constant(index) else is_op(index.tree, "neg"):
        return _without(tape, vector, replace(index, tree=apply("neg", index.tree)))
    if tape.is_constant(index):
        places, length = tape.numbers(index), vector.shape.length or 0
        if (wrong := places[(places < 1) | (places > length) | (places != np.floor(places))]).size:
            hint = " To take more than it has, resample it, or write replace=TRUE." * (len(places) > length)
            if wrong[0] == 0:
                hint = " For an index that counts from 0, add 1, as in a[g + 1]."
            raise SettingsError(
                f"This vector has no element {short(wrong[0])}. Its elements are 1 to {length:,}.{hint}"
            )
        if index.shape.is_vector and np.array_equal(places, np.arange(length) + 1):
            return vector
    return replace(tape.call(INDEX, [vector, index], index.shape), is_condition=vector.is_condition)


def _without(tape: Tape, vector: Value, places: Value) -> Value:
    """Returns R's x[-places], the other elements."""
    if places.shape.is_vector:
        _refuse_unless_fixed(places, "A negative index")
    kept = tape.call("others", [Value(Number(float(vector.shape.length or 0))), places], vector.shape)
    if tape.is_constant(kept) and np.isnan(tape.numbers(kept)).any():
        raise SettingsError(f"Only elements that this vector has can be left out: 1 to {vector.shape.length:,}.")
    return _selected(tape, vector, kept)


def _selected(tape: Tape, vector: Value, test: Value) -> Value:
    shape = common_shape([vector.shape, test.shape])
    if tape.is_constant(test):
        if not (places := np.flatnonzero(tape.numbers(test)).astype(float) + 1).size:
            raise SettingsError("No element meets this condition.")
        return _indexed(tape, vector, tape.constant(places))
    mask = tape.stored(Value(apply("mul", Name(shape.mask), test.tree) if shape.mask else test.tree, shape))
    assert isinstance(mask, Name)
    return replace(vector, shape=replace(shape, mask=mask.name))


def refuse_number(op: str, value: Value) -> None:
    if not value.shape.is_vector:
        advice = _OVER_ALL_RUNS.get(op, "Show it alone, and the results give its mean, sd and quantiles over all runs.")
        raise SettingsError(f"{op} needs a vector, and this is one number in each run. {advice}")


def _summary(tape: Tape, op: str, args: Sequence[Value]) -> Value:
    args = args if op in ("quantile", "cor") else [_joined(tape, args)]
    is_condition = op in ("any", "all")
    if not args[0].shape.is_vector or (op == "cor" and not args[1].shape.is_vector):
        if is_condition:
            return Value(apply("!=", args[0].tree, Number(0.0)), NUMBER, True)
        if op in _OF_ONE_NUMBER and tape.is_constant(args[0]):
            return args[0]
        for arg in args:
            refuse_number(op, arg)
    if op == "quantile" and (
        args[1].shape.is_vector or (tape.is_constant(args[1]) and not 0 <= tape.numbers(args[1])[0] <= 1)
    ):
        raise SettingsError("quantile needs one probability from 0 to 1, as in quantile(x, 0.9).")
    shape = common_shape([arg.shape for arg in args])
    if op == "length" and not shape.mask:
        return Value(Number(float(shape.length or 0)))
    return replace(tape.call(op, args, NUMBER, shape.mask), is_condition=is_condition)


def _function(tape: Tape, op: str, args: Sequence[Value]) -> Value:
    vector = args[0]
    if op in ("resample", "shuffle") and not vector.shape.is_vector and tape.is_constant(vector):
        vector = count_up(tape, Value(_ONE), vector)  # as R's sample(n) does
        args = [vector, *args[1:]]
    if op in ACCUMULATIONS and vector.shape.counter and tape.shapes[vector.shape.counter] == vector.shape:
        return tape.call(op, args, vector.shape)
    if op != "rep" or vector.shape.is_vector:
        _refuse_unless_fixed(vector, op)
    length = vector.shape.length or 1
    if op == "rep":
        length *= _whole(tape, args[1], "The number of repeats")
    elif op == "resample":
        length = _whole(tape, args[1], "The size of a resample") if len(args) > 1 else length
        args = [vector, Value(Number(float(length)))]
    result = tape.call(op, args, vector_of(length - (op == "diff")))
    keeps_values = op in ("resample", "shuffle", "sort", "rev", "rep")
    return replace(result, is_condition=op == "duplicated" or (vector.is_condition and keeps_values))
