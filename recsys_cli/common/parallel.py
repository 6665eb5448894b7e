"""One pool of cores, shared by tasks and by the blocks inside them.

NumPy and SciPy release the GIL, so threads scale without copying data. BLAS is held to one thread and
blocks are cut without regard to the number of cores, so results do not depend on that number.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

_spare = 0  # idle cores; below zero while a thread that lent its core waits to have one back
_lock = threading.Lock()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def cores(count: int | None = None) -> Iterator[None]:
    """Let `spread` use `count` cores in all (default: every one)."""
    extra = (count or available_cores()) - 1
    _release(extra)
    try:
        with threadpool_limits(1):
            yield
    finally:
        _release(-extra)


def _release(count: int) -> None:
    global _spare
    with _lock:
        _spare += count


def _claim() -> bool:
    global _spare
    with _lock:
        idle = _spare > 0
        _spare -= idle
        return idle


def spread(work: Callable[[T], R], items: Iterable[T], most: int | None = None) -> list[R]:
    """`[work(item) for item in items]`, helped by cores as they fall idle, on `most` at once at most."""
    queue = list(enumerate(items))[::-1]
    results: list[Any] = [None] * len(queue)
    failures: list[BaseException] = []
    helpers: list[threading.Thread] = []

    def step() -> None:
        with _lock:
            if not queue:
                return
            index, item = queue.pop()
        results[index] = work(item)

    def assist() -> None:
        try:
            while queue:
                step()
        except BaseException as error:
            failures.append(error)
            queue.clear()
        finally:
            _release(1)

    try:
        while queue:
            while len(helpers) + 1 < min(len(queue), most or len(queue)) and _claim():
                helpers.append(threading.Thread(target=assist, daemon=True))
                helpers[-1].start()
            step()
    except Exception as error:  # Ctrl-C is not caught, so it does not wait for the helpers
        failures.append(error)
    finally:
        queue.clear()
    if helpers:
        _release(1)
        try:
            for helper in helpers:
                helper.join()
        finally:
            _release(-1)
    if failures:
        raise failures[0]
    return results
