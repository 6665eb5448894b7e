"""Time whole processes, and print what was found."""

import json
import os
import subprocess
import sys
import tempfile
import time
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


def once(command, cwd=None):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err, cwd=cwd)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{err.read()[-2000:]}")
        return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), out.read())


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
