"""A log density and its gradient, compiled from a tape to a flat list of NumPy calls."""
