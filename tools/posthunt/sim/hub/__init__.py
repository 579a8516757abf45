"""The simulated hub: its processor, and strict stand-ins for its maker's modules."""
