"""Child processes, and the temporary folders that they work in."""
