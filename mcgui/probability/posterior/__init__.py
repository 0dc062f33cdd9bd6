"""A typed target, or a model with its data, as a density that chains can move on."""
