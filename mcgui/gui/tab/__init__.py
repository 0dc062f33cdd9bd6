"""One tab, for any experiment: its form, results, plots and transport."""
