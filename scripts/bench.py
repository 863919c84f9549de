#!/usr/bin/env python3
"""Skill Bench's command line."""

import sys

from skill_bench.commands import main

if __name__ == "__main__":
    code = main()
    sys.exit(code)
