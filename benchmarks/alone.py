"""Every model and every command as a whole process, from a tiny file to ten million ratings."""

import shutil
from functools import cache

import generate
from measure import RECSYS, config, once, show, timed

from recsys_cli.models.registry import KINDS

HOLDOUT = {"kind": "holdout", "test": 0.1}
THESIS = {
    "CBF": "tfidf-cbf",
    "CF": "tfidf-cf",
    "HF": {"kind": "sigmoid-hybrid", "content": "CBF", "collaborative": "CF"},
}
MODELS = {kind: {"kind": kind} for kind in KINDS} | {
    "sigmoid-hybrid": THESIS,
    "blend": {"a": "als", "b": "item-knn", "blend": {"kind": "blend", "models": ["a", "b"]}},
}


@cache
def inputs(work):
    sets = {
        "tiny": generate.ratings(work / "tiny", 50, 60, 1000),
        "ml-100k": "ml-100k",
        "ml-1m": "ml-1m",
        "10 million": generate.ratings(work / "large", 70_000, 10_700, 10_000_000),
        "sparse": generate.ratings(work / "sparse", 100_000, 20_000, 130_000, mostly_once=True),
    }
    return {name: {"dataset": dataset, "split": HOLDOUT} for name, dataset in sets.items()}


def cost(run):
    return f"{run.seconds:.3g} s, {run.megabytes:.0f} MB" if run else "refused"


def models(work):
    def row(kind):
        paths = [config(work, data, MODELS[kind]) for data in inputs(work).values()]
        return [
            f"`{kind}`",
            *(cost(once([*RECSYS, "sweep", path, "--fresh"], work, may_refuse=True)) for path in paths),
        ]

    show("Every model: `sweep` of one 90/10 fold", ["kind", *inputs(work)], map(row, MODELS))


def commands(work):
    def column(data):
        path, known = config(work, data, THESIS), isinstance(data["dataset"], str)
        shutil.rmtree(work / "results", ignore_errors=True)
        (work / "started.yaml").unlink(missing_ok=True)
        lines = {
            "download (present)": known and f"download {data['dataset']}",
            "init": not known and f"init {data['dataset']['ratings']} --out started.yaml",
            **{name: f"{name} {path}" for name in ("describe", "split", "train", "predict", "evaluate", "sweep")},
            "sweep, all stored": f"sweep {path}",
            "sweep --dry-run": f"sweep {path} --dry-run",
            "report": f"report {path}",
            "compare": "compare results/bench results/bench",
            "recommend, training first": f"recommend {path} --user 1",
            "recommend, saved": f"recommend {path} --user 1",
            "recommend --query": f"recommend {path} --query {'Drama' if known else 'genrea'}",
        }
        return {name: cost(once([*RECSYS, *line.split()], work)) if line else "" for name, line in lines.items()}

    columns = [column(data) for data in inputs(work).values()]
    rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
    show("Every command, with CF, CBF and HF on one 90/10 fold", ["command", *inputs(work)], rows)
    plain = ("--help", "models", "schema")
    show("Commands without data", plain, [[cost(timed([*RECSYS, name])) for name in plain]])


def clicks(work):
    query = generate.click_log(work / "log.tsv", 5_000_000)
    path = config(work, {"dataset": {"clicks": "log.tsv"}}, {"kind": "graph-hybrid", "min_score": 2})
    runs = [once([*RECSYS, "graph", path], work)]
    runs += [timed([*RECSYS, "recommend", path, *asked], work) for asked in (["--user", 50], ["--query", query])]
    show("A log of 5 million rows", ["`graph`", "`recommend --user`", "`recommend --query`"], [map(cost, runs)])
