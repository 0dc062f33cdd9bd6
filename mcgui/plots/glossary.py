"""What the results mean, in plain words, for their tooltips."""

import re
from functools import lru_cache

from mcgui.statistics.estimate import RunningEstimate

_ESS = (
    "The effective sample size (ESS) is how many independent, equally weighted draws would be as precise as these. "
    "More is better."
)
_MARGINAL = (
    "The marginal likelihood m(x) is how probable the data are, averaged over the prior. It is the denominator in "
    "Bayes' rule."
)
_CREDIBLE = (
    "The quantity lies between these ends with probability 95%. This is its own spread, not Monte Carlo error, so "
    "more draws do not narrow it."
)
_KS = (
    "The Kolmogorov–Smirnov (KS) distance is the largest gap between the draws' distribution function and the "
    "target's. A true sample stays under the limit 95% of the time."
)
_ACCEPTED = "The share of proposals that were accepted."
# Estimate names and the terms that titles and headings use.
_MEANINGS = {
    "integral": "The integral, estimated by averaging the function over random draws.",
    "mean": "The average of the values drawn so far.",
    "probability": "The share of the runs in which the condition holds.",
    "mean or probability": "The average over the runs or, for a condition, the share of them in which it holds.",
    "sd": "The standard deviation is how far one value typically lies from the mean. More draws do not shrink it.",
    "median": "Half of the values lie below the median, and half above.",
    "quantile": "This share of the values lies below it. Between the 2.5% and 97.5% quantiles lie 95% of them.",
    "exact": "The true value, worked out without random draws, for the estimate to be compared with.",
    "posterior mean": "The average of the unknown once the data have been seen.",
    "credible": _CREDIBLE,
    "95% of the": _CREDIBLE,
    "marginal likelihood": _MARGINAL,
    "m(x)": _MARGINAL,
    "effective sample size": _ESS,
    "ess": _ESS,
    "effective": _ESS,
    "r-hat": "R-hat compares the chains with each other. It is near 1 when they agree, and higher when they do not.",
    "acceptance rate": _ACCEPTED,
    "accepted": _ACCEPTED,
    "m": "The proposal density g is multiplied by M so that it lies above the target. A larger M rejects more draws.",
    "ks": _KS,
    "gap to the target": _KS,
    "gap allowed": _KS,
    "largest gap from": "How far the exact curve ever is from the formula that it is compared with.",
    "mean squared displacement": "The squared distance from the start, averaged over the walkers.",
    "diffusion coefficient": "D is how fast the walkers spread: their mean squared distance grows as D × t.",
    "avogadro's number": "The number of molecules in a mole, worked out from how fast the particles spread.",
    "accuracy": "The share of points that are classified correctly, among points that the fit has not seen.",
    "margin": "The width of the band between the classes. Support vectors are the points on it or on its wrong side.",
    "coverage": "How many repeats gave a 95% interval that holds the true value. About 95 in 100 should.",
    "largest error": "The largest gap between an estimate and its exact value, over the points that have an interval.",
    "exact curve": "The largest gap between the exact values and the formula that was typed to compare with them.",
    "now − pin": "The present result minus the pinned one, with a 95% interval for the Monte Carlo error of both.",
    "now ÷ pin": "The present result over the pinned one. For marginal likelihoods, this is the Bayes factor.",
    "pinned": "The result of a run that was kept with Pin. Its label gives the settings in which it differs.",
    "best so far": "The highest value that any chain has reached.",
    "found at": "Where the highest value so far was reached.",
}
# A word before an equals sign is a parameter that the user named.
_TERM = re.compile(rf"(?<![\w(])({'|'.join(map(re.escape, sorted(_MEANINGS, key=len, reverse=True)))})(?!\w| =)")
_PLUS_MINUS = (
    "The ± is the Monte Carlo error: in 95% of runs, the true value is within that distance of the estimate. More "
    "draws make it smaller."
)
_ENDS = "In brackets is a 95% interval: in 95% of runs, it holds the true value."


@lru_cache(maxsize=256)
def meaning(words: str) -> str:
    """Returns the meaning of the first term in an estimate's name, a title or a heading, if it has one."""
    found = _TERM.search(words.lower())
    return _MEANINGS[found[1]] if found else ""


def explanation(running: RunningEstimate, at: int, text: str) -> str:
    """Returns what an estimate written as `text` is, and what its interval means or why it has none."""
    if diagnostic := running.diagnostic(at):
        interval = f"It has no interval. {diagnostic.sentence}"
    else:
        interval = _PLUS_MINUS if "±" in text else _ENDS if " to " in text else ""
    return f"{meaning(running.name)} {interval}".strip()
