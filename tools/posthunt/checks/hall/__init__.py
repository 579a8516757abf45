"""The hall check on the computer: its log worked into figures, settings and a level."""
