import gzip
from pathlib import Path

import pytest
from helpers import read_rows

from recsys_cli.data import clicks
from recsys_cli.data.graph import Reach
from recsys_cli.data.words import clean

HEADER = "AnonID\tQuery\tQueryTime\tItemRank\tClickURL"
ROWS = [
    "007\tHiking <b>boots</b>\t2006-03-01 10:00:00\t1\thttp://boots.example",
    "007\tHiking <b>boots</b>\t2006-03-01 10:00:00\t2\thttp://shop.example",
    "007\thiking boots\t2006-03-02 10:00:00\t1\thttp://boots.example",
    "7\thiking boots\t2006-03-02 11:00:00",
    '7\t"tents\t2006-03-02 11:05:00\t\t',
    "NA\ttent\t2006-03-03 09:00:00\t3\thttp://shop.example",
    "NA\tkites\t2006-03-03 09:10:00\t1\thttp://kites.example",
    "NA\tof the\t2006-03-03 09:20:00\t\t",
    HEADER,
    "NA\ttent\tyesterday\t1\thttp://shop.example",
    "NA\ttent\t2006-03-03 09:30:00\tfirst\thttp://shop.example",
    "NA\ttent",
]
TEXT = "\n".join([HEADER, *ROWS, ""])


def edges(graph):
    return set(zip(*graph.edge_list().values(), strict=True))


@pytest.fixture
def graph():
    Path("log.tsv").write_text(TEXT)
    Path("links.tsv").write_text("source\ttarget\nhttp://shop.example\thttp://maps.example\n")
    Path("log.yaml").write_text("dataset: {clicks: log.tsv, links: links.tsv}\nmodels: {p: popular}\n")
    return clicks.build_graph(Path("log.tsv"), Path("links.tsv"), 2)


def test_cleaning():
    assert clean("The <i>Computers</i> &amp; computing, of COMPUTATION") == "comput comput comput"


def test_edges_and_what_was_dropped(graph):
    assert edges(graph) == {
        ("007", "searched", "hiking boots", 2),
        ("7", "searched", "hiking boots", 1),
        ("7", "searched", '"tents', 1),
        ("NA", "searched", '"tents', 1),
        ("hiking boots", "led to", "http://boots.example", 2),
        ("hiking boots", "led to", "http://shop.example", 1),
        ('"tents', "led to", "http://shop.example", 1),
        ("007", "clicked", "http://boots.example", 2),
        ("007", "clicked", "http://shop.example", 1),
        ("NA", "clicked", "http://shop.example", 1),
        ("http://shop.example", "links to", "http://maps.example", 1),
    }
    assert sorted(graph.set_aside.values()) == [1, 1, 1, 3]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.gz", gzip.compress(TEXT.encode())),
        ("windows.txt", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("reversed.txt", "\n".join(ROWS[::-1]).encode()),
    ],
)
def test_other_forms_give_the_same_graph(graph, name, content):
    Path(name).write_bytes(content)
    assert edges(clicks.build_graph(Path(name), Path("links.tsv"), 2)) == edges(graph)


def test_clicks_become_ratings():
    counts = [1, 2, 3, 4, 8, 15, 16, 100]
    rows = [f"u\tq\t2006-03-01 10:00:00\t1\tp{n:03}" for n in counts for _ in range(n)]
    Path("log.tsv").write_text("\n".join(rows))
    assert clicks.build_graph(Path("log.tsv"), None, 1).ratings().value.tolist() == [1, 2, 2, 3, 4, 4, 5, 5]


def test_hops_cap_and_the_direction_of_links(graph):
    def nodes(side, name, **reach):
        found = graph.around(side, graph.find(side, name), Reach(**reach))
        return {name for names in found.names.values() for name in names}

    assert nodes("user", "NA", hops=1) == {"NA", '"tents', "http://shop.example"}
    assert nodes("user", "NA", hops=2) - nodes("user", "NA", hops=1) == {
        "7",
        "007",
        "hiking boots",
        "http://maps.example",
    }
    assert len(nodes("query", "hike boot", hops=3, nodes=4)) == 4
    assert nodes("page", "http://maps.example") == {"http://maps.example"}


def test_the_graph_is_stored_until_the_log_changes(graph, recsys, monkeypatch):
    first = recsys("graph log.yaml --format json").rows
    with monkeypatch.context() as patch:
        patch.delattr(clicks, "build_graph")
        assert recsys("graph log.yaml --format json").rows == first
    Path("log.tsv").write_text(TEXT + "8\ttent\t2006-04-01 10:00:00\n")
    assert recsys("graph log.yaml --format json").rows[0]["count"] == first[0]["count"] + 1


def test_drawing_and_export(graph, recsys):
    assert recsys("graph log.yaml --user 007 --draw near.svg --edges near.csv").code == 0
    assert "<svg" in Path("near.svg").read_text()
    assert {"source": "007", "relation": "clicked", "target": "http://boots.example", "weight": "2"} in read_rows(
        "near.csv"
    )
    recsys("graph log.yaml --edges log.tsv").refused("is an input")
    recsys("graph log.yaml --user nobody").refused("nobody")
    recsys("graph log.yaml --query zebra").refused("zebra")
    recsys("graph thesis").refused("no click log")


def test_recommendations_on_the_shipped_log(recsys, no_figures):
    rows = recsys("recommend clicks --format json --query", "Baking Breads").rows
    assert rows[0]["item"] == "http://baking.example/bread"
    assert next(row["item"] for row in rows if row["kind"] == "related query") == "how to bake a cake"
    recsys("graph clicks --edges all.csv")
    seen = {row["target"] for row in read_rows("all.csv") if row["source"] == "3"}
    listed = {row["item"] for row in recsys("recommend clicks --model ease --user 3 --format json").rows}
    assert len(listed) == 5 and not listed & seen
    assert not recsys("recommend clicks --model ease --user 3 --format json --set subgraph.hops=1").rows
    ndcg = {row["model"]: row["ndcg"] for row in recsys("sweep clicks --format json").rows}
    assert ndcg["ease"] > ndcg["popular"]
