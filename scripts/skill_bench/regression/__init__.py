"""The regression bar, confirming runs, and their views."""
