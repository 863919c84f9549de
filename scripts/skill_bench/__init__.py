"""Skill Bench's engine.

Every module here is private and may change in any release. The stable interface is the
command line, its JSON and the file formats: see references/interface.md.
"""

__version__ = "0.1.0"
