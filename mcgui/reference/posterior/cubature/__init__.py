"""Integrating a target in up to three unknowns, on grids around its modes."""
