"""A bench's report, its pages, and what has gone stale since."""
