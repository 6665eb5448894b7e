"""Who draws the figures: this process, or a helper that loaded matplotlib while the models ran."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from recsys_cli.common import forks
from recsys_cli.common.parallel import available_cores
from recsys_cli.report.chart import Chart

Job = tuple[Chart, list[str]]
_helper: list[Callable[[list[Any]], Iterator[Any]]] = []


def _draw(job: Job) -> dict[str, bytes]:
    from recsys_cli.report.figures import draw

    return draw(*job)


def _draw_on_cores(cores: int, jobs: list[Job]) -> list[dict[str, bytes]]:
    with forks.forked(_draw, min(cores, len(jobs) or 1)) as draw_each:
        return list(draw_each(jobs))


def _warm_up() -> None:
    from recsys_cli.report.figures import warm_up

    warm_up()


@contextmanager
def helper(jobs: int | None) -> Iterator[None]:
    cores = jobs or available_cores()
    if not forks.possible() or cores < 2:
        yield
        return
    with forks.forked(partial(_draw_on_cores, cores), 1, _warm_up) as draw_each:
        _helper.append(draw_each)
        try:
            yield
        finally:
            _helper.clear()


def draw_all(charts: list[Chart], formats: list[str]) -> dict[str, dict[str, bytes]]:
    jobs = [(chart, formats) for chart in charts]
    images = next(_helper[0]([jobs])) if _helper else map(_draw, jobs)
    return {chart.name: found for chart, found in zip(charts, images, strict=True)}
