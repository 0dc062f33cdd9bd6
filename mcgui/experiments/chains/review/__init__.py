"""Whether a sampler's draws can be trusted, and what to try if not."""
