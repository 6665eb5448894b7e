"""Users' own files: each gives the ratings of its clean twin, or a message that says why not."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from recsys_cli.common.errors import InputError
from recsys_cli.experiment.plan import build_plan

HEADER = ["user", "item", "rating", "timestamp"]
ROWS = [("007", "café", "4.5", "1600000000"), ("7", "b", "-1", "1600086400"), ("NA", "café", "0", "1601000000")]
CLEAN = {(user, item, float(rating), float(time)) for user, item, rating, time in ROWS}


def lines(separator=",", header=HEADER, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in ([header] if header else []) + list(rows))


def changed(column, values):
    return [(*row[:column], value, *row[column + 1 :]) for row, value in zip(ROWS, values, strict=True)]


def load(content=None, name="ratings.csv", **keys):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    config = {"dataset": {"ratings": name, **keys}, "models": {"m": "global-mean"}}
    return build_plan("test", config, Path(), []).source.load(folds=False)


def listed(dataset):
    found = dataset.ratings
    times = [] if found.time is None else [found.time]
    return set(zip(found.users.ids[found.user], found.items.ids[found.item], found.value, *times, strict=True))


DATES = ["2020-09-13 12:26:40", "2020-09-14 12:26:40", "2020-09-25 02:13:20"]
TWINS = {
    **{f"split by {mark!r}": lines(mark) for mark in ("\t", ",", ";", "|", "::", " ", "   ")},
    **{f"no header, {mark!r}": lines(mark, None) for mark in ("\t", ",", "::", " ")},
    **{f"in {encoding}": lines().encode(encoding) for encoding in ("utf-8-sig", "cp1252", "utf-16")},
    "CRLF": lines(end="\r\n"),
    "CR": lines(end="\r"),
    "MovieLens names": lines(header=["userId", "movieId", "RATING", "Timestamp"]),
    "Book-Crossing names": lines(";", ['"User-ID"', '"ISBN"', '"Book-Rating"', "time"]),
    "RecBole names": lines("\t", ["user_id:token", "item_id:token", "rating:float", "timestamp:float"]),
    "another order": lines(header=HEADER[::-1], rows=[row[::-1] for row in ROWS]),
    "extra columns": lines(header=["", *HEADER, "review"], rows=[("1", *row, '"good,\nreally"') for row in ROWS]),
    "quoted": lines(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "padded": lines(" , "),
    "decimal comma": lines(";").replace("4.5", "4,5"),
    "quoted decimal comma": lines().replace("4.5", '"4,5"'),
    "empty rows": lines(end="\n,,,\n\n"),
    "title above": "Ratings of March,,,\n\n" + lines(),
    "joined files": lines(rows=[ROWS[0], HEADER, *ROWS[1:]]),
    "milliseconds": lines(rows=changed(3, [row[3] + "000" for row in ROWS])),
    "dates": lines(rows=changed(3, DATES)),
    "dates with a zone": lines(rows=changed(3, [date.replace(" ", "T") + "Z" for date in DATES])),
    "day first": lines(rows=changed(3, [f"{date[8:10]}/09/2020{date[10:]}" for date in DATES])),
    "month first": lines(rows=changed(3, [f"9/{date[8:10]}/2020{date[10:]}" for date in DATES])),
}


@pytest.mark.parametrize("name", TWINS)
def test_twin(name):
    assert listed(load(TWINS[name])) == CLEAN


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed(packer):
    name = f"ratings.csv.{ {gzip: 'gz', bz2: 'bz2', lzma: 'xz'}[packer] }"
    assert listed(load(packer.compress(lines().encode()), name)) == CLEAN
    with pytest.raises(InputError, match="whole"):
        load(packer.compress(lines().encode())[:-9], name)


def test_zip_parquet_and_xlsx():
    with zipfile.ZipFile("ratings.zip", "w") as archive:
        archive.writestr("inner/ratings.csv", lines())
    frame = pd.DataFrame(ROWS, columns=HEADER).astype({"rating": float}).assign(timestamp=pd.to_datetime(DATES))
    frame.to_parquet("ratings.parquet")
    frame.to_excel("ratings.xlsx", index=False, startrow=2)
    for name in ("ratings.zip", "ratings.parquet", "ratings.xlsx"):
        assert listed(load(name=name)) == CLEAN


def test_columns_can_be_stated():
    text = lines(header=["when", "points", "thing", "who"], rows=[row[::-1] for row in ROWS])
    assert listed(load(text, columns=HEADER[::-1])) == CLEAN
    assert listed(load(text, columns=dict(zip(HEADER, ["who", "thing", "points", "when"], strict=True)))) == CLEAN


def test_a_matrix():
    text = ",x,y,z\na,3,0,\nb,0,1.5,4\n"
    assert listed(load(text, layout="matrix", unrated="0")) == {("a", "x", 3), ("b", "y", 1.5), ("b", "z", 4)}
    assert len(listed(load(text, layout="matrix", unrated=""))) == 5
    with pytest.raises(InputError, match=r"line 2.*unrated"):
        load(text, layout="matrix")


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (lines(rows=changed(2, ["4", "8", "1"])), {"scale": [1, 5]}, "line 3: the rating 8 is outside"),
        (lines(rows=changed(2, ["4", "1", "good"])), {}, "line 4: the rating 'good'"),
        (lines(";", rows=changed(2, ["1,234", "2", "3"])), {}, "line 2.*`decimal`"),
        (lines(rows=changed(3, ["01/02/2020"] * 3)), {}, "line 2.*`time_format`"),
        (lines().replace("4.5", "4,5"), {}, "line 2: more than"),
        (lines(rows=changed(1, ["a", '"b', "c"])), {}, "line 3: a quote"),
        (lines(header=["a", "b", "c", "d"]), {}, "`columns"),
        (lines(header=["user", "item", "mark", "weight"]), {}, "known as the rating"),
        (lines(header=None, rows=[(u, i, t, r) for u, i, r, t in ROWS]), {}, "timestamps"),
        (lines(rows=[]), {}, "no rating"),
        ("", {}, "empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(text, keys, message):
    with pytest.raises(InputError, match=message):
        load(text, **keys)


def test_the_named_key_settles_it():
    assert load(lines(";", rows=changed(2, ["1,234"] * 3)), decimal=",").ratings.mean == pytest.approx(1.234)
    assert load(lines(rows=changed(3, ["02/01/1970"] * 3)), time_format="%d/%m/%Y").ratings.time[0] == 86400


def test_every_row_is_accounted_for():
    dataset = load("user,item,rating\na,x,2\na,x,5\nb,x,\nb,y,n/a\n,y,3\nc,y,1\n")
    assert listed(dataset) == {("a", "x", 5), ("c", "y", 1)}
    assert sorted(dataset.set_aside.values()) == [1, 1, 2]


def test_the_latest_repeat_is_by_time_where_there_is_one():
    assert listed(load("a,x,2,1600000009\na,x,5,1600000001\n")) == {("a", "x", 2, 1600000009)}


def test_ids_and_values_are_written_back_as_they_came(recsys):
    users = ["007", "7", "NA", "null", "nan", "1234567890123456789", "1234567890123456788", "1e3"]
    Path("r.csv").write_text(
        "user,item,rating\n" + "".join(f"{user},{i},0.05\n" for user in users for i in ("01", "1"))
    )
    Path("c.yaml").write_text("dataset: {ratings: r.csv}\nmodels: {m: user-mean}")
    written = recsys("split c.yaml --fold f1 --format json").rows[0]
    found = [line for key in ("train_file", "test_file") for line in Path(written[key]).read_text().splitlines()]
    assert sorted(found) == sorted(f"{user}\t{item}\t0.05" for user in users for item in ("01", "1"))


ITEMS = 'item,title,genres,plot\ncafé,=Café (1995),Sci-Fi|Drama,The <b>robots</b> dream\nb,"B, The",drama,A robot\n'


def described(content, name="items.csv", **keys):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    items = load(lines(), items={"file": name, **keys}).ratings.items
    return {
        key: (title, set(items.vocabulary[np.flatnonzero(row)]))
        for key, title, row in zip(items.ids, items.titles, items.terms.toarray(), strict=True)
    }


@pytest.mark.parametrize(
    "content",
    [
        ITEMS,
        ITEMS.encode("cp1252"),
        ITEMS.encode("utf-16"),
        f"My films\n\n{ITEMS}",
        f"```\n{ITEMS}```\n",
        ITEMS.replace("plot\n", "plot\n-,,,\n"),
    ],
)
def test_side_files_feed_tags_and_cleaned_words(content):
    assert described(content) == {
        "café": ("=Café (1995)", {"Sci-Fi", "Drama", "robot", "dream"}),
        "b": ("B, The", {"Drama", "robot"}),
    }


def test_side_columns_can_be_stated():
    assert described(ITEMS, tags="genres")["b"][1] == {"Drama"}
    with pytest.raises(InputError, match="Did you mean 'genres'"):
        described(ITEMS, tags="genras")
    with pytest.raises(InputError, match="no id"):
        described("item,title\nq,Q\n")


def test_user_attributes_and_ids_that_a_spreadsheet_made_decimal():
    Path("users.csv").write_text("user,age,gender\n1.0,23,F\n2.0,24,M\n")
    users = load("1,x,3\n2,x,4\n", users="users.csv").ratings.users
    assert users.ids.tolist() == ["1", "2"] and (users.traits @ users.traits.T).toarray().tolist() == [[2, 1], [1, 2]]
