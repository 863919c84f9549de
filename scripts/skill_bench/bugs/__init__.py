"""A skill's bugs: probes, the inspection, grouping evidence by cause, and readiness."""
