import json
import os
import shutil
from dataclasses import dataclass

import pytest
from filelock import FileLock
from helpers import ROOT, made_up_files

from recsys_cli.cli.main import run
from recsys_cli.data.download import ensure
from recsys_cli.data.known import folder_of
from recsys_cli.experiment.plan import load_plan

os.environ.setdefault("RECSYS_DATA", str(ROOT / "data"))
for variable in ("RECSYS_DATA", "RECSYS_MIRROR"):  # tests change folder
    if os.environ.get(variable) and "://" not in os.environ[variable]:
        os.environ[variable] = os.path.abspath(os.environ[variable])


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Exit 2, with one message that holds all these words."""
        assert self.code == 2, self.err
        assert self.err.count("error:") == 1 and "Traceback" not in self.err and not self.out
        for word in words:
            assert word in self.err


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recsys(capsys):
    """Runs a command in this process. The first argument is split at spaces."""

    def call(words, *more):
        capsys.readouterr()
        code = run([*words.split(), *map(str, more)])
        return Done(code, *capsys.readouterr())

    return call


@pytest.fixture
def no_figures(monkeypatch):
    """For tests that are not about figures: drawing is most of a small run."""
    monkeypatch.setattr(
        "recsys_cli.report.files.draw_all", lambda charts, formats: {c.name: {"png": b""} for c in charts}
    )


@pytest.fixture(scope="session")
def ml100k(tmp_path_factory):
    """The real data, downloaded if it is not at hand. Tests that need it are never skipped."""
    with FileLock(tmp_path_factory.getbasetemp().parent / "download.lock"):
        ensure("ml-100k")
    return folder_of("ml-100k")


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    return made_up_files(tmp_path_factory.mktemp("made-up"))


@pytest.fixture
def study(made_up, tmp_path, no_figures):
    """A small made-up data set with study.yaml, in the working folder."""
    shutil.copytree(made_up, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture(scope="session")
def u1(ml100k):
    """The training and the test ratings of the first official fold."""
    dataset = load_plan("thesis").source.load()
    return dataset.ratings.take(dataset.folds[0].train), dataset.ratings.take(dataset.folds[0].test)
