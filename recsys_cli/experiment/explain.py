"""What produced a score in a list."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recsys_cli.common.errors import plural
from recsys_cli.common.types import Row
from recsys_cli.data.ratings import Pairs
from recsys_cli.experiment.workbench import Asked, Workbench
from recsys_cli.models.base import Combination, Reason
from recsys_cli.models.ranking import trust

REASONS_OF_A_KIND = 5


def leading(reasons: list[Reason]) -> list[Row]:
    """The first few of each kind, and the rest of it as one."""
    rows = []
    for kind in dict.fromkeys(reason.kind for reason in reasons):
        same = [reason for reason in reasons if reason.kind == kind]
        if len(rest := same[REASONS_OF_A_KIND:]) > 1:
            weight = sum(reason.weight or 0 for reason in rest) or None
            same[REASONS_OF_A_KIND:] = [Reason(kind, f"{len(rest):,} more", weight)]
        for reason in same:
            numbers = {key: getattr(reason, key) for key in ("weight", "value")}
            known = {key: round(float(n), 6) for key, n in numbers.items() if n is not None and np.isfinite(n)}
            rows.append({"kind": kind, "name": reason.name} | known)
    return rows


def _reasons(bench: Workbench, label: str, user: int, item: int) -> list[Reason]:
    model, pair = bench.model(label), Pairs.one(user, item)
    if not isinstance(model, Combination):
        fell_back = model.rates and not Asked(bench, pair).prediction(label).covered[0]
        return [Reason("fallback", "the user's mean")] if fell_back else model.explain(user, item)
    reasons = []
    for part, weight in zip(bench.settings(label).parts(), model.weights(pair)[:, 0], strict=True):
        reasons.append(Reason(f"part {part}", "", weight, Asked(bench, pair).prediction(part).value[0]))
        reasons += [replace(each, kind=f"{part}, {each.kind}") for each in _reasons(bench, part, user, item)]
    return reasons


def explainer(bench: Workbench) -> Callable[[int, int], list[Reason]]:
    label, train = bench.plan.labels[0], bench.train
    shares = trust(train, bench.plan.config.ranking.damping)
    damped = bench.model(label).scores(np.zeros(1, int)) is None

    def why(user: int, item: int) -> list[Reason]:
        if not damped:
            return _reasons(bench, label, user, item)
        value = Asked(bench, Pairs.one(user, item)).prediction(label).mean[0]
        name = f"trusted for the item's {plural(train.item_counts[item], 'rating')}"
        return [Reason("predicted rating", name, shares[item], value), *_reasons(bench, label, user, item)]

    return why
