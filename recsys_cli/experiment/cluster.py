"""Run a sweep's tasks on a Dask cluster. Workers get the data once, and need no shared disk."""

from collections.abc import Iterator
from typing import Any

from threadpoolctl import threadpool_limits

from recsys_cli.common.errors import InputError, TaskError
from recsys_cli.common.files import source_digest
from recsys_cli.data.dataset import Dataset
from recsys_cli.experiment.outcome import Computed, Outcome, compute
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.specs import with_parts
from recsys_cli.experiment.tasks import Task, cut

WAIT_SECONDS = 15


def _work(shared: tuple[Plan, Dataset], task: Task, known: dict[str, Outcome], code: str) -> Computed:
    if code != source_digest():
        raise InputError("a worker has other recsys source code than this machine. Install the same on all of them.")
    threadpool_limits(1)
    return list(compute(shared[0], task, cut(*shared, task), known))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs the `cluster` extra. Run `pip install 'dask[distributed]'`.") from error
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(f"the scheduler has no worker. Start one with `dask worker {address}`.") from error
    return client


def run_on(
    address: str,
    plan: Plan,
    dataset: Dataset,
    known: dict[Task, dict[str, Outcome]],
) -> Iterator[tuple[Task, Computed]]:
    """Each task as it ends, with what was not `known`. Dask reruns the tasks of a worker that dies."""
    with _connect(address) as client:
        from distributed import as_completed

        for file in {spec.origin.file for spec in plan.specs.values() if spec.origin.file}:
            client.upload_file(str(file))
        (shared,) = client.scatter([(plan, dataset)], broadcast=True, hash=False)
        needed, waiting = set(with_parts(plan.specs, plan.labels)), {}
        for order, (task, stored) in enumerate(known.items()):
            if needed <= stored.keys():
                yield task, []
            else:
                waiting[client.submit(_work, shared, task, stored, source_digest(), pure=False, priority=-order)] = task
        for future in as_completed(waiting, loop=client.loop):
            task = waiting.pop(future)
            try:
                computed = future.result()
            except InputError:
                raise
            except Exception as error:
                raise TaskError(
                    f"the cluster lost {task} ({type(error).__name__}: {error}). Check that workers are up and have "
                    "recsys installed. Finished tasks are kept."
                ) from error
            yield task, computed
