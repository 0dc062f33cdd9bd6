"""Trees to numbers, quickly in floating point or carefully in logarithms."""
