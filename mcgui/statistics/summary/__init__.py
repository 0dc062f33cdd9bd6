"""The summary of a shown quantity over independent runs, and its estimates."""
