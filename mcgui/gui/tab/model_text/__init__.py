"""The editor of a model: lines of text, coloured and completed."""
