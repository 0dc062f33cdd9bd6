"""How a setting is declared and read."""
