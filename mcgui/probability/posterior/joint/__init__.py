"""A model as a joint density: its unknowns, their bounds, and the terms of its logarithm."""
