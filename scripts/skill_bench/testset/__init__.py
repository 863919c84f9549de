"""Loading test sets, in every dialect, and computing their true values."""
