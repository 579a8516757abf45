"""Robot, table, level and encoder files, and mats, read into plain records."""
