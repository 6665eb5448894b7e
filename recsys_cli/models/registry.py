"""Every kind of model. A file is imported only when a config names its kind."""

import importlib
from typing import Any

from recsys_cli.common.errors import InputError, unknown
from recsys_cli.models.base import Model

KINDS = {
    "global-mean": "means:GlobalMean",
    "user-mean": "means:UserMean",
    "item-mean": "means:ItemMean",
    "bias": "bias:Bias",
    "user-knn": "knn:UserKnn",
    "item-knn": "knn:ItemKnn",
    "slope-one": "slope_one:SlopeOne",
    "graph-hybrid": "graph_hybrid:GraphHybrid",
    "popular": "popular:Popular",
    "ease": "ease:Ease",
    "tfidf-cbf": "tfidf_cbf:TfidfCbf",
    "tfidf-cf": "tfidf_cf:TfidfCf",
    "sigmoid-hybrid": "sigmoid_hybrid:SigmoidHybrid",
}


def model_class(kind: str) -> type[Model[Any]]:
    if kind not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
    module, name = KINDS[kind].split(":")
    return getattr(importlib.import_module(f"recsys_cli.models.{module}"), name)
