"""What stands above the plots: the problem and the results."""
