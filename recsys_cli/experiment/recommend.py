"""Lists for people to read: for a known user, a new one, or a query."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recsys_cli.common.errors import InputError, log, unknown
from recsys_cli.common.parallel import cores
from recsys_cli.common.types import Array, Row
from recsys_cli.data.catalog import Catalog
from recsys_cli.data.dataset import ALL
from recsys_cli.data.ratings import Ratings
from recsys_cli.experiment import saved
from recsys_cli.experiment.budget import require_memory
from recsys_cli.experiment.explain import explainer, leading
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.tasks import Task, cut
from recsys_cli.experiment.workbench import Workbench
from recsys_cli.models.base import Reason
from recsys_cli.models.ranking import Lists, top_lists
from recsys_cli.models.search import Search

NEW_USER = "new user"


@dataclass(frozen=True)
class Request:
    """One of `users`, `query`, `ratings` and `everyone`."""

    users: Sequence[str] = ()
    query: str | None = None
    ratings: Sequence[str] = ()
    everyone: bool = False
    explain: bool = False


def recommend(plan: Plan, request: Request) -> list[Row]:
    if sum(map(bool, (request.users, request.query is not None, request.ratings, request.everyone))) != 1:
        raise InputError("say whom to recommend to, with exactly one of --user, --query, --ratings and --all.")
    clicks, label = plan.config.dataset.clicks, plan.labels[-1]
    if len(plan.labels) > 1 and (request.query is None or clicks):
        log.info(f"Using {label}, the last model listed; --model chooses another.")
    plan = replace(plan, labels=[label])
    with cores():
        if clicks and request.query is not None:
            rows = _for_logged_query(plan, request.query, request.explain)
        elif clicks and request.users:
            rows = [row for user in request.users for row in _for_logged_user(plan, user, request.explain)]
        elif request.query is not None:
            rows = _search(plan, request.query, request.explain)
        elif request.ratings:
            train = _with_new_user(_training_set(plan, _task(plan)), request.ratings)
            rows = _listed(_bench(plan, train), np.array([len(train.users) - 1]), request.explain)
        else:
            bench = _trained(plan)
            rows = _listed(bench, _codes(bench.train, request.users), request.explain)
    if not rows:
        log.info(f"Nothing to recommend: every item is rated, or none passes {label}'s thresholds, such as min_score.")
    return rows


def _task(plan: Plan) -> Task:
    """All ratings, unless --fold, --users or --items narrow them."""
    options = [word for word in plan.arguments if word in ("--fold", "--users", "--items")]
    if len(set(options)) < len(options):
        raise InputError("a list comes from one trained model. Give --fold, --users and --items at most once each.")
    narrowed = {side: None for side in ("users", "items") if f"--{side}" not in options}
    cell = plan.config.grid.model_copy(update=narrowed).cells(saved.data_shape(plan))[0]
    return Task(plan.folds[0] if "--fold" in options else ALL, *cell)


def _training_set(plan: Plan, task: Task) -> Ratings:
    try:
        return saved.training_set(plan, task)
    except InputError:
        return cut(plan, plan.source.load(folds=task.fold != ALL), task).train


def _bench(plan: Plan, train: Ratings) -> Workbench:
    require_memory(plan, train, ranking=True)
    return Workbench(plan, train)


def _trained(plan: Plan) -> Workbench:
    task = _task(plan)
    try:
        bench = saved.load(plan, task, plan.labels)
    except InputError:
        log.info(f"Training {plan.labels[0]} on {task}; it is saved in {plan.out / 'models'} for next time.")
        bench = _bench(plan, _training_set(plan, task))
        saved.save(bench, task, plan.labels)
    require_memory(plan, bench.train, ranking=True)
    return bench


def _codes(train: Ratings, users: Sequence[str]) -> Array:
    codes = train.users.codes(users)
    for name in (name for name, code in zip(users, codes, strict=True) if code < 0):
        raise InputError(
            f"there is no user '{name}' (ids run from {train.users.ids[0]} to {train.users.ids[-1]}). "
            "For a new user, give --ratings or --query."
        )
    return np.unique(codes) if users else np.arange(len(train.users))


def _item_code(items: Catalog, name: str) -> int:
    if (code := int(items.codes([name])[0])) >= 0:
        return code
    found = [n for n, title in enumerate(items.titles) if title and title.casefold() == name.casefold()]
    if len(found) > 1:
        raise InputError(f"--ratings: items {', '.join(items.ids[found])} share the title '{name}'. Give an id.")
    if not found:
        guess = unknown("item", name, [*filter(None, items.titles), *items.ids]).partition(" Valid:")[0]
        raise InputError(f"--ratings: {guess} Give an id or a whole title.")
    return found[0]


def _with_new_user(train: Ratings, given: Sequence[str]) -> Ratings:
    text, (low, high) = ",".join(given), train.scale
    entry = re.compile(r"\s*(.+?)\s*=\s*([+-]?\d*\.?\d+)\s*(?:,|$)")
    if not text.strip() or entry.sub("", text).strip():
        raise InputError(f"--ratings {text}: expected ITEM=RATING, separated by commas, as in 50=5,181=4.")
    rated = {_item_code(train.items, name): float(value) for name, value in entry.findall(text)}
    for value in (value for value in rated.values() if not low <= value <= high):
        raise InputError(f"--ratings: {value:g} is outside the scale. Give ratings from {low:g} to {high:g}.")
    items = sorted(rated)
    return replace(
        train,
        user=np.append(train.user, np.full(len(items), len(train.users), np.int32)),
        item=np.append(train.item, np.array(items, np.int32)),
        value=np.append(train.value, [rated[item] for item in items]),
        time=None if train.time is None else np.append(train.time, np.full(len(items), np.nan)),
        users=train.users.with_strangers([NEW_USER]),
    )


def _rows(names: Array, items: Catalog, lists: Lists, why: Callable[[int, int], list[Reason]] | None) -> list[Row]:
    rank = np.arange(len(lists.user)) - np.searchsorted(lists.user, lists.user) + 1
    return [
        {"user": names[user], "rank": place, "item": items.ids[item], "title": items.titles[item], "score": score}
        | ({"because": leading(why(user, item))} if why else {})
        for user, item, score, place in zip(
            *(each.tolist() for each in (lists.user, lists.item, np.round(lists.score, 9), rank)), strict=True
        )
    ]


def _listed(bench: Workbench, users: Array, explain: bool) -> list[Row]:
    label, train = bench.plan.labels[0], bench.train
    lists = bench.lists(bench.model(label), bench.settings(label), users)
    return _rows(train.users.ids, train.items, lists, explainer(bench) if explain else None)


def _search(plan: Plan, query: str, explain: bool) -> list[Row]:
    train = _training_set(plan, _task(plan))
    search = Search(train, query, plan.specs[plan.labels[0]].candidates[0])
    ranking = plan.config.ranking.model_copy(update={"keep_rated": True})
    lists = top_lists(train, np.zeros(1, int), lambda _: search.cosines()[None], ranking)
    return _rows(np.array([query], object), train.items, lists, (lambda _, n: search.explain(n)) if explain else None)


def _for_logged_user(plan: Plan, user: str, explain: bool) -> list[Row]:
    graph = plan.source.graph
    train = graph.around("user", graph.find("user", user), plan.config.subgraph).ratings("user")
    return _listed(_bench(plan, train), train.users.codes([user]), explain)


def _for_logged_query(plan: Plan, text: str, explain: bool) -> list[Row]:
    """Queries stand where users would. Pages clicked for the query compete by their own rating."""
    graph, label = plan.source.graph, plan.labels[0]
    node = graph.find("query", text)
    near = graph.around("query", node, plan.config.subgraph)
    query = near.find("query", graph.names["query"][node])
    bench, ranking = _bench(plan, near.ratings("query")), plan.config.ranking
    own = bench.train.matrix()[[query]].toarray()
    scores = np.where(own > 0, own, bench.scores(bench.model(label), bench.settings(label), np.array([query])))
    lists = top_lists(bench.train, np.array([query]), lambda _: scores, ranking.model_copy(update={"keep_rated": True}))

    def why(row: int, page: int) -> list[Reason]:
        clicks = Reason("clicks", "for this query", value=near.edges["led to"][row, page])
        return [clicks] if own[0, page] else explainer(bench)(row, page)

    pages = _rows(bench.train.users.ids, bench.train.items, lists, why if explain else None)
    related = [
        {"user": near.names["query"][query], "rank": rank, "item": name, "title": "", "score": round(score, 9)}
        for rank, (name, score) in enumerate(list(near.related(query))[: ranking.top], 1)
    ]
    return [row | {"kind": "page"} for row in pages] + [row | {"kind": "related query"} for row in related]
