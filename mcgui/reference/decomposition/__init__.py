"""Exact values in any dimension, for integrals that come apart into ones of few variables. Start at `solver.py`."""
