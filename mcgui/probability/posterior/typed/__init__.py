"""What is typed besides a model: a density, conditionals, a proposal and a start."""
