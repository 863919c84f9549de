"""Work done elsewhere: a skill-creator workspace becomes an iteration, and a transcript a drafted case."""
