"""Who draws the figures: this process, or helpers that loaded matplotlib while the models ran."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from recsys_cli.common import forks
from recsys_cli.common.parallel import available_cores

if TYPE_CHECKING:
    from recsys_cli.report.charts import Chart

HELPERS = 2
_helpers: list[Callable[[list[Any]], Iterator[dict[str, bytes]]]] = []


def _draw(job: tuple["Chart", list[str]]) -> dict[str, bytes]:
    from recsys_cli.report.figures import draw

    return draw(*job)


def _warm_up() -> None:
    from matplotlib.figure import Figure

    from recsys_cli.report.figures import image_of

    image_of(lambda: Figure((0.1, 0.1)), ["png"])


@contextmanager
def helpers(jobs: int | None) -> Iterator[None]:
    if not forks.possible() or (jobs or available_cores()) < 2:
        yield
        return
    import numpy  # noqa: F401 - loaded once, for the helpers too

    with forks.forked(_draw, HELPERS, _warm_up) as draw_each:
        _helpers.append(draw_each)
        try:
            yield
        finally:
            _helpers.clear()


def draw_all(charts: list["Chart"], formats: list[str]) -> dict[str, dict[str, bytes]]:
    jobs = [(chart, formats) for chart in charts]
    images = _helpers[0](jobs) if _helpers else map(_draw, jobs)
    return {chart.name: found for chart, found in zip(charts, images, strict=True)}
