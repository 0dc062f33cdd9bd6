"""The icon, the examples and the Sobol direction numbers."""
