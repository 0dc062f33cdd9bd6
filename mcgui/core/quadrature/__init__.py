"""Exact values, and the checks on a problem that no sample can make."""
