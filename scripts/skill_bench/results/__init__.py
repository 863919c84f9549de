"""Pure functions of outcomes. Nothing here reads or writes a file."""
