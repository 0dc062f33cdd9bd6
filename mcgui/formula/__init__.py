"""The typed language: text to tree, tree to numbers, tree to LaTeX."""
