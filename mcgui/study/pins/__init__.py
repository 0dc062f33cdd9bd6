"""Runs that are kept beside the present one: their overlay, their rows, and how the two differ."""
