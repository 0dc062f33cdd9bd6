"""The words that only models have: summaries, functions of vectors, and families that are not of one number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.functions import MANY
from mcgui.language.syntax.calls import function_call
from mcgui.language.tree import Apply, Node, Number, apply

# Operations that have no name: [a, b], x[i], 1..n, and R's rnorm(n), which is n draws of a family.
LIST, INDEX, RANGE, DRAWS = "list", "index", "range", "draws"


@dataclass(frozen=True)
class Signature:
    usage: str
    least: int = 1
    most: int = 1


SUMMARIES = {
    **{name: Signature(f"{name}(x)", 1, MANY) for name in ("sd", "var", "median", "any", "all", "length", "distinct")},
    "quantile": Signature("quantile(x, 0.9)", 2, 2),
    "cor": Signature("cor(x, y)", 2, 2),
    "cov": Signature("cov(x, y)", 2, 2),
    "weighted_mean": Signature("weighted_mean(x, weights)", 2, 2),
    **{name: Signature(f"{name}(x)") for name in ("IQR", "anyDuplicated")},
    **{name: Signature(f"{name}(x), or {name}(x, y)", 1, 3) for name in ("t_statistic", "t_test_pvalue")},
    "argmax": Signature("argmax(x)"),
    "argmin": Signature("argmin(x)"),
}
VECTOR_FUNCTIONS = {
    **SUMMARIES,
    **{name: Signature(f"{name}(x)") for name in ("sort", "rank", "diff", "shuffle", "rev", "duplicated")},
    **{name: Signature(f"{name}(x)") for name in ("cumsum", "cumprod", "cummax", "cummin")},
    "resample": Signature("resample(x), or resample(x, 5)", 1, 2),
    "rep": Signature("rep(x, times)", 2, 2),
    "seq": Signature("seq(first, last)", 2, 2),
    **{name: Signature(f"{name}(x, 5)", 2, 2) for name in ("head", "tail")},
}
MODEL_FAMILIES = {
    "Categorical": Signature("Categorical([0.2, 0.3, 0.5])", 1, MANY),
    "MultiNormal": Signature("MultiNormal([0, 0], [[1, 0.8], [0.8, 1]])", 2, 2),
    "Dirichlet": Signature("Dirichlet([1, 1, 1])", 1, MANY),
    "Multinomial": Signature("Multinomial(10, [0.2, 0.3, 0.5])", 2, 2),
    "Stable": Signature("Stable(alpha)"),
    "Flat": Signature("Flat", 0, 0),
}
VECTOR_FAMILIES = ("MultiNormal", "Dirichlet", "Multinomial")  # one draw is a whole vector
_R_DRAWS = {f"r{name[1:]}": name for name in DENSITIES}
_ONLY_KEYWORD = {"quantile": "probs", "rep": "times", "resample": "size", "Stable": "alpha", "Categorical": "weights"}
_ONLY_KEYWORD |= {"Dirichlet": "weights", "Multinomial": "p"}
_SYNONYMS = {
    **{"len": "length", "count": "sum", "variance": "var", "corr": "cor", "sorted": "sort", "permute": "shuffle"},
    **{"which.max": "argmax", "which.min": "argmin", "c": LIST, "cat": "Categorical"},
    "weighted.mean": "weighted_mean",
    **dict.fromkeys(("mvn", "mvnormal", "multivariatenormal"), "MultiNormal"),
    **{"dir": "Dirichlet", "multinom": "Multinomial", "pointmass": "PointMass", "dirac": "PointMass"},
}
_R_CALLS = ("sample", "sample.int", "matrix", "diag", "mvrnorm", "rmvnorm", "t.test")  # read by `r_models`
# By their lower-case spelling.
MODEL_WORDS = {
    **{name.lower(): name for name in (*VECTOR_FUNCTIONS, *MODEL_FAMILIES, *_R_DRAWS, *_R_CALLS, "unique", "std")},
    **_SYNONYMS,
}


def model_call(name: str, args: Sequence[Node], keywords: Mapping[str, Node]) -> Node:
    """Returns a call of one of `MODEL_WORDS`, with its arguments checked."""
    if name == "std":
        raise SettingsError("NumPy's std divides by n, and others' by n − 1. Write sd(x), which divides by n − 1.")
    if name == "PointMass":
        if keywords or len(args) != 1:
            raise SettingsError("This takes one whole number, as in PointMass(0).")
        return point_mass(args[0])
    if name in _R_DRAWS:
        return _r_draws(name, list(args), dict(keywords))
    if list(keywords) == [_ONLY_KEYWORD.get(name)]:
        args = [*args, *keywords.values()]
    elif keywords:
        raise SettingsError(f"{name} takes no “{next(iter(keywords))}=”. Give its arguments in order.")
    if name == "length" and len(args) == 1 and isinstance(args[0], Apply) and args[0].op == "unique":
        return Apply("distinct", args[0].args)
    signature = (VECTOR_FUNCTIONS | MODEL_FAMILIES).get(name, Signature(f"{name}(…)", 1, MANY))
    if not signature.least <= len(args) <= signature.most:
        raise SettingsError(
            f"{name} cannot take {len(args)} argument{'s' * (len(args) != 1)}. Write {signature.usage}."
        )
    return apply(name, Apply(LIST, tuple(args))) if name == "Dirichlet" and len(args) > 1 else Apply(name, tuple(args))


def point_mass(at: Node) -> Node:
    return apply("DiscreteUniform", at, at)


def _r_draws(name: str, args: list[Node], keywords: dict[str, Node]) -> Node:
    if not args and "n" not in keywords:
        raise SettingsError(f"{name} needs the number of draws first, as in {name}(10).")
    count = args.pop(0) if args else keywords.pop("n")
    density = function_call(_R_DRAWS[name], [count, *args], keywords)
    if not isinstance(density, Apply) or density.op not in DENSITIES:
        raise SettingsError(f"{name} takes no “log=”.")
    law = Apply(DENSITIES[density.op].name, density.args[1:])
    return law if count == Number(1.0) else apply(DRAWS, count, law)
