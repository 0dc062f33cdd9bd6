"""The experiment file, its embedding in figures, and text for notes."""
