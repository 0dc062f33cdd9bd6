"""What is known of a target before any chain moves: its modes, whether it is proper, and exact values."""
