"""What is known of a problem before any draw: exact values, true variances and defects."""
