#!/usr/bin/env python3
"""Skill Bench's command line."""

import gc
import sys

from skill_bench.commands import main

if __name__ == "__main__":
    gc.set_threshold(100_000)  # a command makes many small objects and few cycles, so collecting often only slows it
    code = main()
    gc.freeze()  # spares the last collection, at exit
    sys.exit(code)
