"""What to try when chains cannot be trusted. It depends on the sampler, and on what has been typed."""

from dataclasses import dataclass

from mcgui.experiments.chains.problem import Problem

_HEAVIER = "Use a proposal with heavier tails than the target's."


@dataclass(frozen=True)
class ChainAdvice:
    mixing: str
    modes: str
    start: str
    tail: str
    divergence: str


def advice_for(problem: Problem, sampler: str) -> ChainAdvice:
    has_proposal = sampler == "independence" and bool(problem.target.proposal)
    if has_proposal:
        mixing = "The proposal must reach all of the target, with tails at least as heavy."
    elif sampler == "hastings" and problem.target.proposal:
        mixing = "A wider or a narrower proposal may mix faster."
    elif problem.scale_for(sampler) is not None:
        mixing = "Another scale may mix faster; clear it to have it tuned."
    elif sampler != "hmc" and problem.target.continuous:
        mixing = "The Hamiltonian sampler may mix faster."
    elif not problem.is_model:
        mixing = "Other variables, in which the target is rounder, would help."
    else:
        mixing = "Tighter priors, or fewer unknowns that trade off against each other, would help."
    return ChainAdvice(
        mixing,
        "Cross between the modes with a scale as large as the gap, or with a wide independence proposal.",
        "Lengthen the warm-up" + (", or start nearer the bulk." if problem.target.start else "."),
        _HEAVIER if has_proposal else "Run more iterations, or show a quantity with lighter tails.",
        _against_divergence(problem),
    )


def _against_divergence(problem: Problem) -> str:
    if problem.scale is not None:
        return "Clear the scale, or make it smaller."
    if problem.is_model:
        return "Give the scales priors that keep them away from 0, and lengthen the warm-up."
    return "Try the slice sampler, or type it as a model, whose hierarchy is then untangled for you."
