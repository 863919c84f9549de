"""Tests of the test set."""
