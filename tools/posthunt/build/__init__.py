"""A program and the firmware, made into one tree for one hub."""
