"""Blind grading: what goes into a packet, how it is scrubbed, and how a grader's grades are verified."""
