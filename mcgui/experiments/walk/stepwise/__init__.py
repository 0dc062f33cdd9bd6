"""Walks that are followed step by step: a typed rule, or any model with `stop` or `show`."""
