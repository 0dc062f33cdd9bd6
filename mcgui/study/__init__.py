"""The contract of an experiment, and the ways to run one: panels, a sweep or repeats."""
