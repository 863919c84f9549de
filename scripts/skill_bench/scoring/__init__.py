"""Scores, and the contrast of two arms. Nothing here reads or writes a file."""
