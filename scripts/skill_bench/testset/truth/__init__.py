"""True values: given, aggregated from a CSV, or computed by the set's Python."""
