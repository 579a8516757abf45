"""The seeds that docs/results.md reports on. Tune on lower ones."""

FIRST_SEED = 1_000_000
