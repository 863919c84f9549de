"""Reading a skill's files without running them."""
