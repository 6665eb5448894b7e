"""Time the product beside its peers, in one run. Usage: python benchmarks/run.py [SUITE ...]"""

import sys
import tempfile
from pathlib import Path

from measure import HERE, RECSYS, once, show, timed


def thesis(work):
    rows = once([*RECSYS, "split", "thesis", "--out", work / "split", "--format", "json"]).json
    files = [row[key] for row in rows for key in ("train_file", "test_file")]
    ours = timed([*RECSYS, "sweep", "thesis", "--fresh", "--out", work / "thesis"])
    peer = timed([sys.executable, HERE / "peers.py", "surprise-thesis", *files]).json["seconds"]
    show(
        "Thesis sweep",
        ["recsys", "Surprise", "ratio"],
        [[f"{ours.seconds:.2f} s", f"{peer:.1f} s", f"{peer / ours.seconds:.1f}x"]],
    )


SUITES = {"thesis": thesis}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or SUITES:
            SUITES[name](Path(folder))
