"""Paints plot descriptions with a QPainter. The window and every export share this code."""
