"""Blind grading: scrubbing, packets and quote checks."""
