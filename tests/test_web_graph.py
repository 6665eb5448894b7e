import numpy as np
import pytest
import slow
from helpers import ROOT, fitted, pairs_of, read_rows, table
from hypothesis import given

TABLE_1 = [[3, 4, 0, 1], [2, 3, 2, 4], [0, 2, 3, 5], [1, 4, 4, 5], [5, 4, 0, 2]]
TABLE_2 = [[3, 4, 5, 1], [2, 3, 2, 4], [3, 2, 3, 5], [1, 4, 4, 5], [5, 4, 5, 2]]


def of(rows):
    return table({f"U{u}": {f"I{i}": r for i, r in enumerate(row, 1) if r} for u, row in enumerate(rows, 1)})


@pytest.mark.parametrize(("weighted", "values"), [(False, [2.6111, 2.4167, 3.6111]), (True, [2.375, 2.6, 3.25])])
def test_slope_one_fills_table_1(weighted, values):
    train = of(TABLE_1)
    pairs = pairs_of(train, ("U1", "I3"), ("U3", "I1"), ("U5", "I3"))
    assert fitted("graph-hybrid", train, weighted=weighted).predict(pairs) == pytest.approx(values, abs=5e-5)


def test_the_conclusions_follow_from_table_2():
    model = fitted("graph-hybrid", of(TABLE_2))
    users, items = model.similarities()
    similar = np.triu(users.similar(np.arange(5)))
    assert np.argwhere(similar).tolist() == [[0, 4], [1, 2], [1, 3]]
    assert users.values(np.arange(5))[similar] == pytest.approx([0.8281, 0.6225, 0.7035], abs=5e-5)
    cosines = items.values(np.arange(4))[np.triu_indices(4, 1)]
    assert cosines == pytest.approx([0.8871, 0.9256, 0.7023, 0.9796, 0.8205, 0.7744], abs=5e-5)
    assert np.argwhere(model.offers(np.arange(5))).tolist() == [[u, i] for u in (0, 1, 4) for i in (1, 2)]


def test_a_quantile_is_a_threshold():
    _, items = fitted("graph-hybrid", of(TABLE_2), item_quantile=0.7).similarities()
    assert np.argwhere(np.triu(items.similar(np.arange(4)))).tolist() == [[0, 2], [1, 2]]


@slow.seeded
@given(slow.ratings().filter(lambda rated: all(rated.values())))
def test_the_rule_loop_by_loop(rated):
    def fill(user, item):
        estimate = slow.slope_one(rated, user, item, weighted=False)
        return rated[user].get(item, slow.mean(rated[user].values()) if estimate is None else min(max(estimate, 0), 5))

    items = sorted({item for row in rated.values() for item in row})
    filled = {user: {item: fill(user, item) for item in items} for user in rated}
    columns = slow.transposed(filled)
    near = {i: {j for j in items if j != i and slow.cosine(columns[i], columns[j]) > 0.95 + 1e-9} for i in items}
    offers = fitted("graph-hybrid", table(rated, scale=(0, 5)), min_score=4).offers(np.arange(len(rated)))
    for v in rated:
        like = [u for u in rated if u != v and slow.similarity("pearson", filled[u], filled[v]) > 0.6 + 1e-9]
        seeds = {i for u in like for i in items if filled[u][i] >= 4 - 1e-9 and near[i]}
        assert {items[n] for n in np.flatnonzero(offers[v])} == seeds.union(*(near[i] for i in seeds))


def test_the_sweep_sets_each_table_beside_the_paper(recsys, tmp_path):
    done = recsys("sweep web-graph")
    assert done.code == 0 and "as\npublished" in done.out.replace("as published", "as\npublished")
    agreeing = []
    for name in (f"results/web-graph/tables/table-{n}.csv" for n in range(2, 6)):
        assert read_rows(name) == read_rows(ROOT / name)
        agreeing.append(sum(row["Agrees"] == "yes" for row in read_rows(name)))
    assert agreeing == [1, 0, 3, 5]
    assert (tmp_path / "results/web-graph/figures/chart-1.png").read_bytes().startswith(b"\x89PNG")


def test_the_claim_is_measured(recsys, ml100k, no_figures):
    done = recsys("sweep web-graph-claim --fold u1 --users 150 --items 300")
    assert done.code == 0
    assert all(row["Verdict"] != "not tested" for row in read_rows("results/web-graph-claim/tables/claims.csv"))
