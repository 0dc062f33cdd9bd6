"""Text to a tree: notations, tokens, the parser and the meaning of calls."""
