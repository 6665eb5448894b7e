"""Forked processes, for work that is too much Python for threads: many small tasks, and drawing.

Forking is safe only where this package owns the process, so only the command line allows it, and only on Linux.
"""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Executor

_allowed = False
_inherited: list[Callable[[Any], Any]] = []


def allow() -> None:
    global _allowed
    _allowed = sys.platform == "linux"


def possible() -> bool:
    if not _allowed:
        return False
    import multiprocessing

    try:
        multiprocessing.get_context("fork").Lock()
    except (ImportError, OSError):  # some containers have no shared memory
        return False
    return True


def _begin(warm_up: Callable[[], object] | None) -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if warm_up:
        warm_up()


def _call(slot: int, item: Any) -> Any:
    return _inherited[slot](item)


@contextmanager
def forked(
    work: Callable[[Any], Any], count: int, warm_up: Callable[[], object] | None = None
) -> Iterator[Callable[[list[Any]], Iterator[Any]]]:
    """Start `count` copies of this process now, and give a `map` of `work` that runs in them."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor
    from functools import partial

    _inherited.append(work)
    pool: Executor = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin, (warm_up,))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # our other threads only wait
        pool.submit(int)
    try:
        yield partial(pool.map, partial(_call, len(_inherited) - 1))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
