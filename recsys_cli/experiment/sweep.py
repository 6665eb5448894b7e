"""Run every task of a plan, keeping each result as it is finished."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass

from recsys_cli.common import forks
from recsys_cli.common.errors import InputError, TaskError, log, plural
from recsys_cli.common.parallel import available_cores, cores, spread
from recsys_cli.common.types import Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.evaluation.scores import Score
from recsys_cli.experiment import results
from recsys_cli.experiment.budget import tasks_at_once
from recsys_cli.experiment.outcome import Computed, Failure, Outcome, compute, evaluate
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.publish import check_free
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.store import Store
from recsys_cli.experiment.tasks import Part, Task, check_size, cut, list_tasks
from recsys_cli.experiment.workbench import Workbench
from recsys_cli.report.results import Results

TASKS_PER_PROCESS = 4

Progress = Callable[[int, int], None]  # (tasks done, tasks in all)


@dataclass(frozen=True)
class Finished:
    scores: list[Score]
    failures: list[Failure]
    computed: int


class Sweep:
    def __init__(self, plan: Plan, dataset: Dataset, fresh: bool, progress: Progress | None) -> None:
        self.plan, self.dataset, self.progress = plan, dataset, progress
        self.tasks = list_tasks(plan, dataset)
        self.largest_first = sorted(self.tasks, key=lambda task: -task.users * task.items)
        self.store = Store(plan, fresh)
        self.finished: dict[Task, Finished] = {}

    def known(self, task: Task) -> dict[str, Outcome]:
        stored = {label: self.store.get(task, label) for label in with_parts(self.plan.specs, self.plan.labels)}
        return {label: outcome for label, outcome in stored.items() if outcome}

    def _keep(self, task: Task, part: Part, known: dict[str, Outcome], new: Computed) -> Finished:
        outcomes, failures = dict(known), []
        for label, outcome in new:
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                self.store.put(task, label, outcome)
                outcomes[label] = outcome
        bench, labels = Workbench(self.plan, part.train), [label for label in self.plan.labels if label in outcomes]
        scores = [evaluate(bench, task, label, part, outcomes[label]) for label in labels]
        return Finished(scores, failures, len(outcomes) - len(known))

    def _run(self, task: Task) -> Finished:
        part, known = cut(self.plan, self.dataset, task), self.known(task)
        return self._keep(task, part, known, compute(self.plan, task, part, known))

    def _note(self, task: Task, finished: Finished) -> None:
        self.finished[task] = finished
        if self.progress:
            self.progress(len(self.finished), len(self.tasks))

    def run_here(self, jobs: int) -> None:
        """Many tasks get a process for each core. A few share threads, so that an idle core helps inside a task."""
        tasks, room = self.largest_first, tasks_at_once(self.plan, self.dataset, self.largest_first[0])
        own_models = any(
            spec.origin.source for spec in self.plan.specs.values()
        )  # their libraries may not survive a fork
        if not (forks.possible() and 1 < jobs <= min(room, len(tasks) // TASKS_PER_PROCESS)) or own_models:
            with cores(jobs):
                spread(lambda task: self._note(task, self._run(task)), tasks, room)
            return
        with cores(1), forks.forked(self._run, jobs) as run_each:
            try:
                for task, finished in zip(tasks, run_each(tasks), strict=True):
                    self._note(task, finished)
            except BrokenExecutor as error:
                raise TaskError(
                    "a worker was killed, perhaps for memory. Try --jobs 1. Finished tasks are kept."
                ) from error

    def run_on_cluster(self, address: str) -> None:
        from recsys_cli.experiment.cluster import run_on

        known = {task: self.known(task) for task in self.largest_first}
        for task, new in run_on(address, self.plan, self.dataset, known):
            self._note(task, self._keep(task, cut(self.plan, self.dataset, task), known[task], new))

    def raise_failures(self) -> None:
        if failures := [failure for finished in self.finished.values() for failure in finished.failures]:
            first = min(failures, key=lambda failure: failure.message)
            others = f" ({plural(len(failures) - 1, 'more task')} failed too.)" if failures[1:] else ""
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
    if scheduler:
        run.run_on_cluster(scheduler)
    else:
        run.run_here(jobs or available_cores())
    run.raise_failures()
    total = len(run.tasks) * len(with_parts(plan.specs, plan.labels))
    if reused := total - sum(finished.computed for finished in run.finished.values()):
        log.info(f"Reused {reused:,} of {plural(total, 'result')}; --fresh recomputes them.")
    scores = [score for task in run.tasks for score in run.finished[task].scores]
    with cores(jobs):
        return results.conclude(plan, run.dataset, scores, started, {"computed": total - reused, "reused": reused})


def dry_run(plan: Plan, fresh: bool) -> list[Row]:
    """Make every check of a sweep, and say what it would compute."""
    run = Sweep(plan, prepare(plan), fresh, None)
    tasks_at_once(plan, run.dataset, run.largest_first[0])
    stored = Counter(label for task in run.tasks for label in run.known(task))
    cells = ", ".join(dict.fromkeys(f"{task.users}×{task.items}" for task in run.tasks))
    log.info(f"{len(run.dataset.ratings):,} ratings; folds {', '.join(plan.folds)}; cells {cells}; out {plan.out}")
    return [
        {"model": label, "kind": plan.specs[label].kind, "settings_to_try": len(plan.specs[label].candidates)}
        | {"tasks": len(run.tasks), "stored": stored[label]}
        for label in with_parts(plan.specs, plan.labels)
    ]
