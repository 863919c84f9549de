"""Fix briefs: drafting, verifying, the patch, and their views."""
