"""The editor of a table of data."""
