"""What a whole field means: a formula, a distribution, a domain, parameters or a problem."""
