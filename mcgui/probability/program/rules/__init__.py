"""A walk's rule, run step after step over a crowd of walkers."""
