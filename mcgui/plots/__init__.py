"""Plots and result cards as plain descriptions, with no Qt."""
