"""The methods of integration, one in each file."""
