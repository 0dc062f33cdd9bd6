"""From draws to estimates: running moments, intervals, and the diagnostics that withhold one."""
