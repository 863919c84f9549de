"""Leaderboards: entrants, ranks, and the board's views."""
