"""Text that a user can write on a plot: mathematics between dollar signs, and notes."""
