"""Moved to shared/fields.py."""

from .shared.fields import *  # noqa: F403
