"""Files of format version 1, made from made-up data, must open in every later version. Never regenerate them."""

import shutil

import pytest
from helpers import ROOT, read_rows

from recsys_cli.common import archive


@pytest.fixture(autouse=True)
def stored(tmp_path, no_figures):
    shutil.copytree(ROOT / "tests/stored-v1", tmp_path, dirs_exist_ok=True)


def test_models_open_and_predict_as_they_did(recsys):
    assert recsys("predict old.yaml --out out").code == 0
    assert recsys("evaluate old.yaml --out out --check expected.csv --tolerance 1e-6").code == 0


def test_results_open(recsys):
    rows = recsys("report out --format json").rows
    assert [row["mae"] for row in rows] == [float(row["mae"]) for row in read_rows("expected.csv")]


def test_another_version_is_refused(recsys, monkeypatch):
    monkeypatch.setitem(archive.VERSIONS, "model", 0)
    recsys("predict old.yaml --out out").refused("version 1")
