"""What one model gives on one task, how it is made, and how it is scored.

`sweep` and the stage commands both come here, which is why they agree.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from recsys_cli.common.errors import InputError, log
from recsys_cli.evaluation.scores import Score, score
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.tasks import Part, Task
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.models.base import Prediction
from recsys_cli.models.ranking import Lists


@dataclass(frozen=True)
class Outcome:
    prediction: Prediction | None  # None for a model that only ranks
    lists: Lists | None  # None unless a ranking metric is asked for
    chosen: dict[str, Any]
    seconds: float

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {
            "prediction": self.prediction and vars(self.prediction),
            "lists": self.lists and vars(self.lists),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Outcome":
        prediction, lists = state["prediction"], state["lists"]
        return cls(prediction and Prediction(**prediction), lists and Lists(**lists), state["chosen"], state["seconds"])


def predict(asked: Asked, label: str, part: Part) -> Outcome:
    """Fits the model first, unless the workbench already has it."""
    started, bench = time.perf_counter(), asked.bench
    model, settings = bench.model(label), bench.settings(label)
    prediction = asked.prediction(label) if model.rates else None
    lists = bench.lists(model, settings, bench.users_to_list(part.test)) if bench.plan.ranks else None
    return Outcome(prediction, lists, bench.learned(label), time.perf_counter() - started)


def evaluate(bench: Workbench, task: Task, label: str, part: Part, outcome: Outcome) -> Score:
    scored = bench.scored(part.test, outcome.prediction) if outcome.prediction else None
    listed = bench.listed(part.test, outcome.lists) if outcome.lists else None
    result = score(task.where(label), bench.plan.metrics, part.train, part.test, scored, listed)
    result.users, result.seconds, result.chosen = part.users, outcome.seconds, outcome.chosen
    return result


@dataclass(frozen=True)
class Failure:
    message: str
    bad_input: bool


Computed = Iterable[tuple[str, Outcome | Failure]]


def compute(plan: Plan, task: Task, part: Part, known: Mapping[str, Outcome]) -> Computed:
    """The outcomes that are not `known` yet. One model's failure stops only those made of it."""
    asked = Asked(Workbench(plan, part.train), part.test.pairs)
    asked.done |= {label: outcome.prediction for label, outcome in known.items() if outcome.prediction}
    failed: set[str] = set()
    for label in with_parts(plan.specs, plan.labels):
        if failed & set(plan.specs[label].parts):
            failed.add(label)
        elif label not in known:
            try:
                outcome: Outcome | Failure = predict(asked, label, part)
            except Exception as error:
                log.debug("The failure in full:", exc_info=True)
                failed.add(label)
                cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
                outcome = Failure(f"model {label} failed on {task}: {cause}", isinstance(error, InputError))
            yield label, outcome
