"""Mistakes in a config, and its limits."""

from pathlib import Path

import pytest

from recsys_cli.common.files import shipped_configs
from recsys_cli.experiment.plan import load_plan

pytestmark = pytest.mark.usefixtures("study")
START = "dataset: {ratings: ratings.csv}\n"
BOMB = "a0: &a0 [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"a{n}: &a{n} [{','.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
MISTAKES = {
    "setting": (START + "models: {CF: {kind: tfidf-cf, neighbours: 30}}", ["models.CF", "Did you mean 'neighbors'"]),
    "metric": (START + "models: {m: user-mean}\nmetrics: [mea]", ["Did you mean 'mae'"]),
    "kind": (START + "models: {m: tfidf_cf}", ["Did you mean 'tfidf-cf'"]),
    "choice": (START + "models: {m: {kind: tfidf-cf, tf: binery}}", ["Did you mean 'binary'"]),
    "top key": (START + "modles: {m: user-mean}", ["Did you mean 'models'"]),
    "twice": (START + "models:\n  m: user-mean\n  m: item-mean", ["line 4", "'m' is given twice"]),
    "value": (START + "models: {m: {kind: tfidf-cf, neighbors: 0}}", ["models.m.neighbors", "greater than 0"]),
    "split": (START + "models: {m: user-mean}\nsplit: {kind: k-fold}", ["Did you mean 'kfold'"]),
    "part": (START + "models: {h: {kind: sigmoid-hybrid, content: a, collaborative: b}}", ["unknown model 'a'"]),
    "circle": (START + "models: {h: {kind: sigmoid-hybrid, content: h, collaborative: h}}", ["parts of each other"]),
    "no genres": (START + "models: {m: tfidf-cbf}", ["dataset.items"]),
    "no data": ("models: {m: user-mean}", ["'dataset' is required"]),
    "data set": ("dataset: ml100k\nmodels: {m: user-mean}", ["Did you mean 'ml-100k'"]),
    "no file": ("dataset: {ratings: gone.csv}\nmodels: {m: user-mean}", ["gone.csv does not exist"]),
    "syntax": (START + "models: {m: [", ["line 2", "not valid YAML"]),
    "empty": ("", ["`dataset` and `models`"]),
    "tag": ("dataset: !!python/object/apply:os.getcwd []", ["tags are not allowed"]),
    "alias bomb": (BOMB, ["aliases expand"]),
    "alias circle": ("a: &a [*a]", ["nests deeper"]),
    "depth": ("a: " + "[" * 5000, ["nests deeper"]),
    "size": ("#" * 2**21, ["1 MB"]),
    "tasks": (
        START + f"models: {{m: user-mean}}\ngrid: {{users: {list(range(1, 200))}, items: {list(range(1, 200))}}}",
        ["100,000 tasks"],
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(recsys, name):
    Path("c.yaml").write_text(MISTAKES[name][0])
    recsys("sweep c.yaml").refused(*MISTAKES[name][1])
    assert not Path("results/c/summary.csv").exists()


def test_missing_config_and_bad_override(recsys):
    recsys("sweep thesys").refused("Did you mean 'thesis'")
    recsys("sweep study.yaml --set models.CF.neighbors").refused("key.path=value")
    recsys("sweep study.yaml --set models.Cf.neighbors=3").refused("models.Cf")


def test_scalars_stay_as_typed_and_anchors_work():
    Path("c.yaml").write_text(
        START + "name: 007\nmodels:\n  NO: &cf {kind: tfidf-cf, neighbors: 10}\n  1.10: {<<: *cf, tf: log}"
    )
    plan = load_plan("c.yaml", ["models.1.10.idf=none"])
    assert (plan.name, plan.labels) == ("007", ["NO", "1.10"])
    assert plan.resolved()["models"]["1.10"].items() >= {"neighbors": 10, "tf": "log", "idf": "none"}.items()


def test_paths_are_relative_to_the_config(recsys, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert len(recsys("sweep ../study.yaml --format json").rows) == 3


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_are_valid(name):
    assert load_plan(name).name == name
