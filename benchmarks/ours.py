"""Time fitting and predicting alone, as peers.py does: python ours.py CONFIG

Folds share the cores as they do in a sweep. Reading the data and cutting the folds are not timed.
"""

import json
import sys
import time

import numpy as np
import scipy.linalg  # noqa: F401 - imports are not timed
from peers import accuracy

from recsys_cli.common.parallel import cores, spread
from recsys_cli.experiment.plan import load_plan
from recsys_cli.experiment.tasks import cut, list_tasks
from recsys_cli.experiment.workbench import Asked, Workbench

plan = load_plan(sys.argv[1])
dataset = plan.source.load()
parts = [cut(plan, dataset, task) for task in list_tasks(plan, dataset)]
with cores():
    started = time.perf_counter()
    found = spread(lambda part: Asked(Workbench(plan, part.train), part.test.pairs).prediction(plan.labels[0]), parts)
    seconds = time.perf_counter() - started
errors = [
    accuracy(part.train.levels, part.test.value, each.value, each.extras.get("median"))
    for part, each in zip(parts, found, strict=True)
]
print(json.dumps({"seconds": seconds, "errors": np.mean(errors, axis=0).tolist()}))
