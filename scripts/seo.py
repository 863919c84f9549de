#!/usr/bin/env python3
"""SEO Judge's command line."""

import sys

from seo_judge.cli import main

if __name__ == "__main__":
    sys.exit(main())
