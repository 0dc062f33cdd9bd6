"""Floors under a standard error, from what evenly spread draws may all miss."""
