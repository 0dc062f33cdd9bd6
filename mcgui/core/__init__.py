"""What every experiment shares: the contract, settings, random streams, estimators, quadrature and plots."""
