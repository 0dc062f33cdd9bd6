"""What can be drawn from: distributions, regions, Sobol points and proposals."""
