"""The problem and the main results, for a document."""
