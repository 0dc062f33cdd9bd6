"""The editor of whatever is typed: a number, a formula or a model."""
