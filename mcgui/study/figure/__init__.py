"""What a figure holds, and how large it is."""
