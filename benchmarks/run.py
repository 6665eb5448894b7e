"""Time the product and its peers in one run, and print Markdown. Usage: python benchmarks/run.py [SUITE ...]"""

import os
import sys
import tempfile
from pathlib import Path

import alone
import versus

SUITES = {
    suite.__name__: suite
    for suite in (
        versus.thesis,
        versus.classic,
        versus.ordinal,
        versus.ordinal_1m,
        alone.models,
        alone.commands,
        alone.clicks,
    )
}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(SUITES):
        sys.exit(f"The suites are: {', '.join(SUITES)}.")
    os.environ["RECSYS_DATA"] = os.path.abspath(os.environ.get("RECSYS_DATA", "data"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or SUITES:
            SUITES[name](Path(folder))
