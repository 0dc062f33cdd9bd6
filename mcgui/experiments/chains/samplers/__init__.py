"""The samplers, one to a file. Each moves all chains at once."""
