"""What is true in one run."""
