"""A skill's bugs: suspects, probes, the inspection, and readiness."""
