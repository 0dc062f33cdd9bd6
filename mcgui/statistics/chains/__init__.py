"""From the draws of Markov chains to intervals, and the checks that withhold them."""
