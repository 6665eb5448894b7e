"""The product beside its peers, on the same folds."""

import importlib.util
import sys

from measure import HERE, RECSYS, config, once, show, timed

ML_100K = {"dataset": "ml-100k"}
ML_1M = {"dataset": "ml-1m", "split": {"kind": "holdout", "test": 0.1}}
PACKAGES = {"Surprise": "surprise", "LensKit": "lenskit", "myFM": "myfm"}
# Our models first, then the peers. `pearson-baseline` is the formula of Surprise's KNNBaseline.
CLASSIC = [
    (
        [{"kind": kind}, {"kind": kind, "similarity": "pearson-baseline"}],
        [f"Surprise {side} KNNBaseline", f"LensKit {side} kNN"],
    )
    for side, kind in (("user", "user-knn"), ("item", "item-knn"))
] + [
    ([{"kind": "slope-one"}], ["Surprise SlopeOne"]),
    ([{"kind": "als"}], ["Surprise SVD"]),
    ([{"kind": "bias"}], ["Surprise BaselineOnly"]),
]
HEADER = ["model", "fit and predict", "over ours", "whole process", "peak", "RMSE", "MAE", "MAE, whole stars"]


def fold_files(work, data):
    rows = once([*RECSYS, "split", config(work, data, {"kind": "bias"}), "--format", "json"], work).json
    return [work / row[key] for row in rows for key in ("train_file", "test_file")]


def peer(name, data, files):
    return timed(
        [sys.executable, HERE / "peers.py", name, data["dataset"], *files], key=lambda run: run.json["seconds"]
    )


def table(title, work, data, groups):
    files = fold_files(work, data)

    def row(name, timing, whole, ratios=""):
        errors = [f"{error:.4f}" for error in timing["errors"]]
        return [
            name,
            f"{timing['seconds']:.3g} s",
            ratios,
            f"{whole.seconds:.3g} s",
            f"{whole.megabytes:.0f} MB",
            *errors,
        ]

    def rows():
        for models, peers in groups:
            ours = []
            for model in models:
                path = config(work, data, model)
                ours.append(timed([sys.executable, HERE / "ours.py", path], key=lambda run: run.json["seconds"]).json)
                whole = timed([*RECSYS, "sweep", path, "--fresh"], work)
                yield row(f"`{', '.join(model.values())}`", ours[-1], whole)
            for name in (name for name in peers if importlib.util.find_spec(PACKAGES[name.split()[0]])):
                run = peer(name, data, files)
                yield row(
                    name, run.json, run, ", ".join(f"{run.json['seconds'] / each['seconds']:.1f}x" for each in ours)
                )

    show(title, HEADER, rows())


def thesis(work):
    ours = timed([*RECSYS, "sweep", "thesis", "--fresh"], work)
    theirs = peer("Surprise thesis", ML_100K, fold_files(work, ML_100K)).json["seconds"]
    header = ["`recsys sweep thesis --fresh`, whole process", "Surprise KNNBasic, fit and predict", "ratio"]
    show("The thesis sweep", header, [[f"{ours.seconds:.2f} s", f"{theirs:.1f} s", f"{theirs / ours.seconds:.1f}x"]])


def classic(work):
    table("MovieLens 100K, u1-u5", work, ML_100K, CLASSIC)
    table("MovieLens 1M, 90/10", work, ML_1M, CLASSIC)


def ordinal(work):
    table("`ordinal` on MovieLens 100K, u1-u5", work, ML_100K, [([{"kind": "ordinal"}], ["myFM rank 10"])])


def ordinal_1m(work):
    table("`ordinal` on MovieLens 1M, 90/10", work, ML_1M, [([{"kind": "ordinal"}], ["myFM rank 32"])])
