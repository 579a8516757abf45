"""Many simulated runs, and what they add up to."""
