"""The link functions of regression and their inverses, by the names that Stan, BUGS and R's packages give them."""

from collections.abc import Callable
from functools import partial

from mcgui.language.tree import Node, Number, apply

Link = Callable[[Node], Node]


def _normal(op: str) -> Link:
    return lambda x: apply(op, x, Number(0.0), Number(1.0))


def _cloglog(p: Node) -> Node:
    return apply("log", apply("neg", apply("log", apply("add", Number(1.0), apply("neg", p)))))


def _inverse_cloglog(x: Node) -> Node:
    return apply("add", Number(1.0), apply("neg", apply("exp", apply("neg", apply("exp", x)))))


# Each with its inverse.
LINKS: dict[str, tuple[Link, Link]] = {
    **dict.fromkeys(("log", "ln"), (partial(apply, "log"), partial(apply, "exp"))),
    "logit": (partial(apply, "logit"), partial(apply, "expit")),
    "probit": (_normal("qnorm"), _normal("pnorm")),
    "cloglog": (_cloglog, _inverse_cloglog),
}
# By their lower-case spelling.
LINK_WORDS: dict[str, Link] = {
    **{name: LINKS[name][0] for name in ("probit", "cloglog")},
    **{
        spelling.format(name): LINKS[name][1]
        for name in ("logit", "probit", "cloglog")
        for spelling in ("i{}", "inv{}", "inv_{}", "inverse_{}", "anti{}", "{}_inv", "{}inv")
    },
    **dict.fromkeys(("normcdf", "std_normal_cdf"), _normal("pnorm")),
    "inv_phi": _normal("qnorm"),
}
