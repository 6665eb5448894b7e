"""What was read, as facts that a person can check against their file."""

from datetime import UTC, datetime, timedelta

import numpy as np

from recsys_cli.common.types import Row
from recsys_cli.data.dataset import ALL, Dataset
from recsys_cli.data.ratings import Ratings

MAX_BARS = 21
HISTOGRAM = "histogram"


def describe(dataset: Dataset) -> list[Row]:
    """Rows of section, what and value."""
    ratings = dataset.ratings.take(dataset.fold(ALL).train)
    sections = {
        "data": _facts(ratings),
        HISTOGRAM: _histogram(ratings),
        "set aside": dataset.set_aside,
    }
    return [
        {"section": section, "what": what, "value": value}
        for section, facts in sections.items()
        for what, value in facts.items()
    ]


def _facts(ratings: Ratings) -> Row:
    facts: Row = {"ratings": len(ratings)}
    for side, counts, catalog in (
        ("user", ratings.user_counts, ratings.users),
        ("item", ratings.item_counts, ratings.items),
    ):
        rated = counts[counts > 0]
        facts[f"{side}s"] = len(rated)
        facts[f"ratings per {side}: least, median, most"] = f"{rated.min()}, {np.median(rated):g}, {rated.max()}"
        further = {
            f"{side}s described but not rated": len(counts) - len(rated),
            f"{side}s with a title": int(np.count_nonzero(catalog.titles != "")),
            f"{side} terms": len(catalog.vocabulary),
            f"{side} traits": catalog.traits.shape[1],
        }
        facts |= {what: count for what, count in further.items() if count}
    facts["density"] = float(f"{len(ratings) / facts['users'] / facts['items']:.6g}")
    facts[f"scale, {'declared' if ratings.declared_scale else 'as found'}"] = "{:g} to {:g}".format(*ratings.scale)
    facts["mean rating"] = round(ratings.mean, 6)
    if ratings.time is not None:
        facts["first rating"], facts["last rating"] = _moment(np.nanmin(ratings.time)), _moment(np.nanmax(ratings.time))
        facts["ratings with no time"] = int(np.isnan(ratings.time).sum())
    return facts


def _moment(seconds: float) -> str:
    try:
        return f"{datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(seconds)):%Y-%m-%d %H:%M:%S} UTC"
    except OverflowError:
        return f"{seconds:g} s"


def _histogram(ratings: Ratings) -> dict[str, int]:
    levels, counts = np.unique(ratings.value, return_counts=True)
    if len(levels) <= MAX_BARS:
        return {f"{level:.10g}": count for level, count in zip(levels, counts.tolist(), strict=True)}
    counts, edges = np.histogram(ratings.value, 10)
    return {f"{edges[n]:.6g} to {edges[n + 1]:.6g}": count for n, count in enumerate(counts.tolist())}
