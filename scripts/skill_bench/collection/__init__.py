"""Benches many skills in one command: all of a folder's, or those that a pull request changes."""
