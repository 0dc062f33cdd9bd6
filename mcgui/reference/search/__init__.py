"""Finds what draws may miss, from the formula, in any dimension: peaks, poles, small regions and heavy tails."""
