"""Nothing is lost, and nothing stale is served."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, process

OWN = """
import os, time
from pathlib import Path
from recsys_cli.api import Model, Settings

class Own(Model[Settings]):
    def predict(self, pairs):
        if os.environ.get("FAIL_ON") == str(self.train.shape[0]):
            raise ZeroDivisionError("on purpose")
        if self.train.shape[0] == 20:
            Path(f"busy-{os.getpid()}").touch()
            while Path("hold").exists():
                time.sleep(0.02)
        return self.train.item_means[pairs.item]
"""
SWEEP = "sweep study.yaml --format json --set grid.users=[20,40] --set models.own=own:Own"
OUT = Path("results/study")


@pytest.fixture(autouse=True)
def own_model(study):
    Path("own.py").write_text(OWN)


def work():
    return json.loads((OUT / "manifest.json").read_text())["tasks"]


def tables(folder=OUT):
    return {path.name: path.read_bytes() for path in [folder / "metrics.csv", *folder.glob("tables/*")]}


def wait_for(found):
    deadline = time.monotonic() + 90
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def started(*arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_carries_on(recsys, how):
    Path("hold").touch()
    child = started(*SWEEP.split(), "--jobs", "1", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: list(Path().glob("busy-*")))
    child.send_signal(how)
    assert "Traceback" not in child.communicate(timeout=30)[1] and child.returncode in (130, -signal.SIGKILL)
    Path("hold").unlink()
    resumed = recsys(SWEEP).rows
    assert work()["reused"] >= 12 and work()["computed"] >= 3
    assert resumed == recsys(f"{SWEEP} --fresh").rows and work()["reused"] == 0


@pytest.mark.parametrize("writer", ["numpy.savez", "pathlib.Path.write_bytes"])
def test_a_full_disk_leaves_the_last_good_tables(recsys, monkeypatch, writer):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assert recsys("sweep study.yaml").code == 0
    before = tables()
    with monkeypatch.context() as patch:
        patch.setattr(writer, full)
        recsys(SWEEP).refused("No space left")
    assert tables() == before and not [*OUT.rglob("*.part"), *OUT.glob(".staged-*")]
    assert recsys(SWEEP).rows == recsys(f"{SWEEP} --out clean").rows


def test_only_what_changed_is_computed(recsys, monkeypatch):
    def computed(more=""):
        assert recsys(f"{SWEEP} {more}").code == 0
        return work()["computed"]

    assert (computed(), computed(), computed("--set models.new=bias")) == (24, 0, 6)
    assert computed("--set models.CF.neighbors=6") == 12  # with the hybrid that is made of it
    Path("own.py").write_text(OWN + "# edited")
    assert computed() == 6
    assert computed("--set split.seed=1") == 24
    Path("items.csv").write_text(Path("items.csv").read_text().replace("Drama", "Horror"))
    assert computed() == 24
    monkeypatch.setattr("recsys_cli.experiment.store.source_digest", lambda: "another version")
    assert computed() == 24


def test_damaged_files_are_recomputed(recsys):
    rows = recsys(SWEEP).rows
    empty, cut, flipped, swapped, other, *_ = sorted(OUT.glob(".store/*.npz"))
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    for path, damage in (
        (empty, b""),
        (cut, cut.read_bytes()[:500]),
        (flipped, content),
        (swapped, other.read_bytes()),
    ):
        path.write_bytes(damage)
    assert recsys(SWEEP).rows == rows and work()["computed"] == 4


def test_a_failing_task_is_named_and_the_rest_are_kept(recsys, monkeypatch):
    assert recsys("sweep study.yaml").code == 0
    before = tables()
    monkeypatch.setenv("FAIL_ON", "20")
    done = recsys(SWEEP)
    assert done.code == 3 and "own failed on fold f1, 20 users" in done.err and "Traceback" not in done.err
    assert tables() == before
    monkeypatch.delenv("FAIL_ON")
    assert recsys(SWEEP).code == 0 and work()["computed"] == 3


def test_a_narrower_run_removes_only_its_own_stale_files(recsys):
    recsys(SWEEP)
    (OUT / "tables/mine.csv").write_text("mine")
    recsys("sweep study.yaml")
    recsys("sweep study.yaml --out clean")
    assert tables() == tables(Path("clean")) | {"mine.csv": b"mine"}
    Path("summary.csv").write_text("mine")
    recsys("sweep study.yaml --out .").refused("not written by recsys")


def test_two_runs_into_one_folder(recsys):
    children = [started(*SWEEP.split()), started("sweep", "study.yaml")]
    assert [child.communicate() and child.returncode for child in children] == [0, 0]
    recsys(f"{SWEEP} --out a")
    recsys("sweep study.yaml --out b")
    assert tables() in (tables(Path("a")), tables(Path("b")))


def test_any_number_of_workers_gives_the_same_numbers(recsys, ml100k):
    models = "models={CF: tfidf-cf, k: item-knn, als: als, o: {kind: ordinal, sweeps: 8, chains: 2}}"
    for jobs in ("1", "3"):
        assert recsys(f"sweep best --fold u1 --fold u2 --jobs {jobs} --out {jobs} --set", models).code == 0
    assert tables(Path("1")) == tables(Path("3"))


def test_forked_workers_give_the_same_numbers_and_die_with_the_run(recsys):
    arguments = ["sweep", "study.yaml", "--set", "split.folds=200", "--jobs", "2"]
    child = started(*arguments)
    wait_for(lambda: list(OUT.glob(".store/*.npz")))
    child.kill()
    child.communicate(timeout=30)  # returns only once no worker holds the pipes
    assert process(*arguments).returncode == 0
    recsys("sweep study.yaml --set split.folds=200 --jobs 1 --out one")
    assert tables() == tables(Path("one"))


def test_a_cluster_that_loses_a_worker(recsys, tmp_path):
    def dask(*arguments):
        home = tmp_path / f"node{len(nodes)}"  # no disk in common with the client
        home.mkdir()
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        nodes.append(
            subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=home, stderr=subprocess.DEVNULL)
        )
        return home

    nodes = []
    try:
        contact = dask("scheduler", "--port", "0", "--scheduler-file", "at.json") / "at.json"
        address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
        homes = [dask("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=90)
        for home in homes:
            (home / "hold").touch()
        nodes.append(child := started(*SWEEP.split(), "--scheduler", address))
        busy = wait_for(lambda: list(tmp_path.glob("node*/busy-*")))[0]
        os.kill(int(busy.name.removeprefix("busy-")), signal.SIGKILL)
        for home in homes:
            (home / "hold").unlink()
        errors = child.communicate(timeout=90)[1]
        assert child.returncode == 0, errors
    finally:
        for node in nodes:
            node.kill()
            node.wait()
    recsys(f"{SWEEP} --out here")
    assert tables() == tables(Path("here"))


def test_what_cannot_fit_is_refused_with_the_estimate(recsys, ml100k, monkeypatch):
    monkeypatch.setenv("RECSYS_MEMORY_GB", "0.03")
    recsys("sweep web-graph-claim").refused("hybrid needs about 0.0", "0.03 GB")
    assert not Path("results").exists()


def test_fifty_thousand_users_fit_in_a_gigabyte():
    rng = np.random.default_rng(0)
    items = (rng.integers(200, size=(50_000, 1)) + np.cumsum(rng.integers(1, 40, (50_000, 5)), axis=1)) % 200
    np.savetxt("many.txt", np.column_stack([np.arange(250_000) // 5, items.ravel(), rng.integers(1, 6, 250_000)]), "%d")
    Path("many.yaml").write_text("dataset: {ratings: many.txt}\nmodels: {k: user-knn}")
    child = started("sweep", "many.yaml", "--fold", "f1", "--jobs", "2")
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 and usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6) < 1
    child.communicate()


def test_a_closed_pipe_is_quiet():
    child = started("recommend", "study.yaml", "--all")
    child.stdout.close()
    assert "rror" not in child.stderr.read() and child.wait() == 0
    assert process("--version").stdout.startswith("recsys 0.")
