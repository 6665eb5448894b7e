"""Time whole processes, and print what was found."""

import json
import subprocess
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECSYS = [str(Path(sys.executable).with_name("recsys"))]
REPEATS = 3
REPEAT_UNDER_SECONDS = 12


@dataclass
class Run:
    seconds: float
    megabytes: float
    stdout: str

    @property
    def json(self):
        return json.loads(self.stdout.splitlines()[-1])


# A child starts with its parent's peak memory, so a small process stands between and reports on it.
WATCH = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss} {os.waitstatus_to_exitcode(status)}", end="")
"""


def once(command, cwd=None, may_refuse=False):
    done = subprocess.run([sys.executable, "-c", WATCH, *map(str, command)], cwd=cwd, capture_output=True, text=True)
    stdout, _, last = done.stdout.rpartition("\n")
    seconds, peak, code = map(float, last.split())
    if may_refuse and "GB is available" in done.stderr:
        return None
    if code:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return Run(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), stdout)


def config(work, data, models):
    """Write a config, of one model or of several by label, and return its path."""
    content = json.dumps({"name": "bench", **data, "models": {"model": models} if "kind" in models else models})
    path = work / f"{zlib.crc32(content.encode())}.yaml"
    path.write_text(content)
    return path


def timed(command, cwd=None, key=lambda run: run.seconds):
    """The median of three runs; a single run where it is long. The same rule holds for product and peers."""
    runs = [once(command, cwd)]
    if runs[0].seconds < REPEAT_UNDER_SECONDS:
        runs += [once(command, cwd) for _ in range(REPEATS - 1)]
    return sorted(runs, key=key)[len(runs) // 2]


def show(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
