"""A model made ready to run: its lines as steps over arrays, with a column for each run."""
