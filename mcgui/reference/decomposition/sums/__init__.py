"""Functions of a sum of independent terms, with a file for each way to find the sum's law."""
