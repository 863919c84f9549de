"""Moved to shared/produced.py."""

from .shared.produced import *  # noqa: F403
