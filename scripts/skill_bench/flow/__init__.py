"""The steps of a bench: approve, take in, schedule, retry, confirm."""
