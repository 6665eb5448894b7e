"""From a bare file, or a MovieLens archive, to a table."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from recsys_cli.common.files import checksum
from recsys_cli.data.known import KNOWN

DAT = {
    "ratings.dat": "1::7::4.5::838985046\n2::7::3::838983525\n",
    "movies.dat": "7::Amélie: A Tale (2001)::Drama|War\n",
}
CSV = {
    "ratings.csv": "userId,movieId,rating,timestamp\r\n1,7,4.5,838985046\r\n2,7,3.0,838983525\r\n",
    "movies.csv": 'movieId,title,genres\r\n7,Amélie: A Tale (2001),Drama|War\r\n9,"B, The",(no genres listed)\r\n',
}


def facts(done):
    return {row["what"]: row["value"] for row in done.rows}


def test_init_then_sweep(study, recsys):
    Path("elsewhere").mkdir()
    assert recsys("init ratings.csv --out elsewhere/mine.yaml").code == 0
    errors = {row["model"]: row["mae"] for row in recsys("sweep elsewhere/mine.yaml --fold f1 --format json").rows}
    assert errors["ordinal"] < errors["user-mean"] and "HF" in errors
    recsys("init ratings.csv --out elsewhere/mine.yaml").refused("exists")


def test_init_carries_the_key_that_settles_an_ambiguity(recsys, no_figures):
    Path("my #1 data.txt").write_text("who points thing\n" + "".join(f"{n % 4} {n % 5} {n % 7}\n" for n in range(28)))
    recsys("init", "my #1 data.txt").refused("columns", "--set")
    config = recsys("init --format json --set dataset.columns=[user,rating,item]", "my #1 data.txt").rows[0]["config"]
    assert facts(recsys("describe --format json", config))["items"] == 7
    assert "CBF" not in {row["model"] for row in recsys("sweep --format json --fold f1", config).rows}


def test_describe(recsys):
    Path("r.txt").write_text("308 1 2\n308 1 3.5\n308 2 3.5\n5 1 0.5\n")
    found = facts(recsys("describe r.txt --format json"))
    assert (found["ratings"], found["users"], found["density"], found["scale, as found"]) == (3, 2, 0.75, "0.5 to 3.5")
    assert (found["3.5"], found["0.5"], found["an earlier rating of a repeated user-item pair"]) == (2, 1, 1)


@pytest.mark.parametrize(
    ("name", "inner", "files"),
    [("ml-10m", "ml-10M100K", DAT), *((name, name, CSV) for name in ("ml-20m", "ml-25m", "ml-32m"))],
)
def test_larger_movielens_layouts_on_made_up_archives(recsys, monkeypatch, name, inner, files):
    with zipfile.ZipFile("made-up.zip", "w") as archive:
        for file, text in files.items():
            archive.writestr(f"{inner}/{file}", text)
    monkeypatch.setenv("RECSYS_DATA", "data")
    recsys(f"download {name} --from made-up.zip").refused("checksum")
    monkeypatch.setitem(KNOWN, name, replace(KNOWN[name], archive=checksum(Path("made-up.zip"))))
    assert recsys(f"download {name} --from made-up.zip").code == 0
    found = facts(recsys(f"describe {name} --format json"))
    assert (found["ratings"], found["mean rating"], found["item terms"]) == (2, 3.75, 2)
    Path("c.yaml").write_text(f"dataset: {name}\nmodels: {{m: tfidf-cbf}}\nranking: {{keep_rated: true}}")
    assert recsys("recommend c.yaml --user 1 --format json").rows[0]["title"] == "Amélie: A Tale (2001)"
