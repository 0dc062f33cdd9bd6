"""Double-exponential quadrature that checks itself."""
