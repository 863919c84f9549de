"""The only code that knows where a bench keeps its files."""
