"""Run every task of a plan, keeping each result as it is finished."""

import time
from collections import Counter
from collections.abc import Callable, Iterable

from recsys_cli.common.errors import InputError, TaskError, log, plural
from recsys_cli.common.parallel import cores, spread
from recsys_cli.common.types import Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.evaluation.scores import Score
from recsys_cli.experiment import results
from recsys_cli.experiment.budget import tasks_at_once
from recsys_cli.experiment.outcome import Failure, Outcome, compute, evaluate
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.publish import check_free
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.store import Store
from recsys_cli.experiment.tasks import Part, Task, check_size, cut, list_tasks
from recsys_cli.experiment.workbench import Workbench
from recsys_cli.report.results import Results

Progress = Callable[[int, int], None]  # (tasks done, tasks in all)


class Sweep:
    def __init__(self, plan: Plan, dataset: Dataset, fresh: bool, progress: Progress | None) -> None:
        self.plan, self.dataset, self.progress = plan, dataset, progress
        self.tasks = list_tasks(plan, dataset)
        self.store = Store(plan, fresh)
        self.scores: dict[Task, list[Score]] = {}
        self.failures: list[Failure] = []
        self.computed: list[tuple[Task, str]] = []

    def known(self, task: Task) -> dict[str, Outcome]:
        stored = {label: self.store.get(task, label) for label in with_parts(self.plan.specs, self.plan.labels)}
        return {label: outcome for label, outcome in stored.items() if outcome}

    def finish(
        self,
        task: Task,
        known: dict[str, Outcome],
        new: Iterable[tuple[str, Outcome | Failure]],
        part: Part | None = None,
    ) -> None:
        outcomes, part = dict(known), part or cut(self.plan, self.dataset, task)
        for label, outcome in new:
            if isinstance(outcome, Failure):
                self.failures.append(outcome)
            else:
                self.store.put(task, label, outcome)
                self.computed.append((task, label))
                outcomes[label] = outcome
        bench = Workbench(self.plan, part.train)
        self.scores[task] = [
            evaluate(bench, task, label, part, outcomes[label]) for label in self.plan.labels if label in outcomes
        ]
        if self.progress:
            self.progress(len(self.scores), len(self.tasks))

    def run_here(self, task: Task) -> None:
        part, known = cut(self.plan, self.dataset, task), self.known(task)
        self.finish(task, known, compute(self.plan, task, part, known), part)

    def raise_failures(self) -> None:
        if self.failures:
            first = min(self.failures, key=lambda failure: failure.message)
            others = f" ({plural(len(self.failures) - 1, 'more task')} failed too.)" if self.failures[1:] else ""
            raise (InputError if first.bad_input else TaskError)(f"{first.message}{others} Finished tasks are kept.")


def prepare(plan: Plan) -> Dataset:
    """Check all that can be checked before any model runs."""
    if ALL in plan.folds:
        raise InputError(
            f"--fold {ALL} has no test part, so it is only for `train`, `predict --pairs` and `recommend`."
        )
    check_size(plan)
    check_free(plan.out, ["metrics.csv", "summary.csv", "manifest.json", "report.html", "results.json"])
    results.published(plan)
    return plan.source.load()


def sweep(
    plan: Plan,
    jobs: int | None = None,
    fresh: bool = False,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Results:
    started = time.perf_counter()
    run = Sweep(plan, prepare(plan), fresh, progress)
    with cores(jobs):
        largest_first = sorted(run.tasks, key=lambda task: -task.users * task.items)
        if scheduler:
            from recsys_cli.experiment.cluster import run_on

            run_on(scheduler, plan, run.dataset, {task: run.known(task) for task in largest_first}, run.finish)
        else:
            spread(run.run_here, largest_first, tasks_at_once(plan, run.dataset, largest_first[0]))
        run.raise_failures()
        total = len(run.tasks) * len(with_parts(plan.specs, plan.labels))
        if reused := total - len(run.computed):
            log.info(f"Reused {reused:,} of {plural(total, 'stored result')}; --fresh recomputes them.")
        scores = [score for task in run.tasks for score in run.scores[task]]
        return results.conclude(plan, run.dataset, scores, started, {"computed": len(run.computed), "reused": reused})


def dry_run(plan: Plan, fresh: bool) -> list[Row]:
    """Make every check of a sweep, and say what it would compute."""
    run = Sweep(plan, prepare(plan), fresh, None)
    tasks_at_once(plan, run.dataset, max(run.tasks, key=lambda task: task.users * task.items))
    stored = Counter(label for task in run.tasks for label in run.known(task))
    cells = ", ".join(dict.fromkeys(f"{task.users}×{task.items}" for task in run.tasks))
    log.info(f"{len(run.dataset.ratings):,} ratings; folds {', '.join(plan.folds)}; cells {cells}; out {plan.out}")
    return [
        {"model": label, "kind": plan.specs[label].kind, "settings_to_try": len(plan.specs[label].candidates)}
        | {"tasks": len(run.tasks), "stored": stored[label]}
        for label in with_parts(plan.specs, plan.labels)
    ]
