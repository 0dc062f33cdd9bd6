"""R's calls that take options, such as sample and t.test, in the language's own words."""

from collections.abc import Callable, Mapping, Sequence
from math import isqrt

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.vectors import DRAWS, INDEX, LIST, RANGE
from mcgui.language.tree import Apply, Node, Number, apply, is_op, minus

T_TEST = "t.test"
T_TEST_FIELDS = {"p.value": "t_test_pvalue", "statistic": "t_statistic"}  # after a $, which is dropped as LaTeX's is
_MOST_DIAGONAL = 100  # rows, since every entry is written out
_ZERO, _ONE = Number(0.0), Number(1.0)

Keywords = Mapping[str, Node]


def _matched(args: Sequence[Node], keywords: Keywords, slots: str, needed: int, usage: str) -> dict[str, Node]:
    """Returns the arguments by name, matched as R matches them. The first few slots are `needed`."""
    names = slots.split()
    free = [slot for slot in names if slot not in keywords]
    given = {**keywords, **dict(zip(free, args, strict=False))}
    if len(args) > len(free) or not set(names[:needed]) <= given.keys() <= set(names):
        raise SettingsError(f"Write {usage}.")
    return given


def _flag(given: Keywords, name: str) -> bool:
    if not isinstance(flag := given.get(name, _ZERO), Number):
        raise SettingsError(f"{name} must be TRUE or FALSE.")
    return bool(flag.value)


def _sample(args: Sequence[Node], keywords: Keywords) -> Node:
    usage = "sample(x, size, replace=TRUE), or shuffle(x) or resample(x)"
    given = _matched(args, keywords, "x size replace prob", 1, usage)
    x = apply(RANGE, _ONE, given["x"]) if isinstance(given["x"], Number) else given["x"]
    size, replace = given.get("size"), _flag(given, "replace")
    is_single = size == _ONE
    if "prob" in given:
        if not (replace or is_single):
            raise SettingsError("Weights can only be used with replace=TRUE.")
        pick = apply("Categorical", given["prob"])
        return apply(INDEX, x, pick if is_single else apply(DRAWS, size or apply("length", x), pick))
    if is_single:
        return apply(INDEX, x, apply("DiscreteUniform", _ONE, apply("length", x)))
    if replace:
        return apply("resample", x, size) if size else apply("resample", x)
    return apply(INDEX, apply("shuffle", x), apply(RANGE, _ONE, size)) if size else apply("shuffle", x)


def _sample_int(args: Sequence[Node], keywords: Keywords) -> Node:
    given = _matched(args, keywords, "n size replace prob", 1, "sample.int(n, size, replace=TRUE)")
    return _sample([apply(RANGE, _ONE, given.pop("n"))], given)


def _matrix(args: Sequence[Node], keywords: Keywords) -> Node:
    """Returns a square matrix as a list of its columns, which are the rows of a covariance."""
    usage = "a square matrix with its entries listed, as in matrix(c(1, 0.8, 0.8, 1), 2)"
    given = _matched(args, keywords, "data nrow ncol byrow", 1, usage)
    entries = given["data"].args if isinstance(given["data"], Apply) and is_op(given["data"], LIST) else ()
    size = isqrt(len(entries))
    if (
        not entries
        or size**2 != len(entries)
        or {given[key] for key in given.keys() & {"nrow", "ncol"}} != {Number(size)}
    ):
        raise SettingsError(f"Write {usage}.")
    by_row = _flag(given, "byrow")
    return apply(
        LIST, *(Apply(LIST, entries[at::size] if by_row else entries[at * size :][:size]) for at in range(size))
    )


def _diag(args: Sequence[Node], keywords: Keywords) -> Node:
    usage = f"diag(2) or diag(c(1, 4)), with at most {_MOST_DIAGONAL} rows"
    x = _matched(args, keywords, "x", 1, usage)["x"]
    entries: Sequence[Node] = x.args if isinstance(x, Apply) and x.op == LIST else ()
    if isinstance(x, Number) and x.value in range(_MOST_DIAGONAL + 1):
        entries = [_ONE] * int(x.value)
    if not 0 < len(entries) <= _MOST_DIAGONAL:
        raise SettingsError(f"Write {usage}.")
    rows = [[entry if at == row else _ZERO for at in range(len(entries))] for row, entry in enumerate(entries)]
    return apply(LIST, *(apply(LIST, *row) for row in rows))


def _multi_normal(args: Sequence[Node], keywords: Keywords) -> Node:
    keywords = {"mu" if key == "mean" else key: value for key, value in keywords.items()}
    usage = "mvrnorm(1, mu, Sigma). Each run draws one vector, and Runs says how many there are"
    given = _matched(
        args, {"n": _ONE, **keywords} if len(args) + len(keywords) == 2 else keywords, "n mu sigma", 3, usage
    )
    if given["n"] != _ONE:
        raise SettingsError(f"Write {usage}.")
    return apply("MultiNormal", given["mu"], given["sigma"])


def _t_test(args: Sequence[Node], keywords: Keywords) -> Node:
    """Returns the test with the arguments of `t_statistic`, to wait for the field after it."""
    usage = "t.test(x, y, mu=0, paired=FALSE, var.equal=FALSE), where all but x may be left out"
    given = _matched(args, keywords, "x y mu paired var.equal", 1, usage)
    if len(args) > 2 or (_flag(given, "paired") and "y" not in given):
        raise SettingsError(f"Write {usage}.")
    x = minus(given["x"], given["mu"]) if "mu" in given else given["x"]
    if "y" not in given:
        return apply(T_TEST, x)
    if _flag(given, "paired"):
        return apply(T_TEST, minus(x, given["y"]))
    return apply(T_TEST, x, given["y"], *[Number(1.0, "TRUE")] * _flag(given, "var.equal"))


R_CALLS: dict[str, Callable[[Sequence[Node], Keywords], Node]] = {
    "sample": _sample,
    "sample.int": _sample_int,
    "matrix": _matrix,
    "diag": _diag,
    "mvrnorm": _multi_normal,
    "rmvnorm": _multi_normal,
    T_TEST: _t_test,
}
