"""The typed language: text to a tree, and the tree to numbers or back to writing."""
