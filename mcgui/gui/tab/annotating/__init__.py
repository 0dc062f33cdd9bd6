"""Annotating the live plots: their labels, notes, limits and bins."""
