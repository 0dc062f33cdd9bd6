"""A run for a document: as a note, a table, LaTeX, the plotted series, or code that repeats it."""
