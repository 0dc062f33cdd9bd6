"""Every draw of a run, replayed from its seed, as arrays or as a CSV file."""
