"""Climbing to the peaks of a target, and measuring them."""
