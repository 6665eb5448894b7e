"""Reports, machine formats, and the commands that describe the product."""

import csv
import io
import json
import os
import pty
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from bs4 import BeautifulSoup
from helpers import COMMAND, made_up_files, read_rows

from recsys_cli import api
from recsys_cli.common.files import shipped_configs
from recsys_cli.models.registry import KINDS
from recsys_cli.report.chart import Chart, Series
from recsys_cli.report.figures import draw

ODD = "knn_50% & <b>$x$ [red]"
OUT = Path("results/study")


def page():
    return BeautifulSoup((OUT / "report.html").read_text("utf-8"), "html.parser")


def headings():
    return [heading.text for heading in page()("h2")]


def test_a_label_stays_text_everywhere(study, recsys):
    done = recsys("sweep study.yaml --set", "models=" + json.dumps({ODD: "item-knn", "=1+1": "bias"}))
    assert ODD in done.out
    assert ODD in [cell.text for cell in page()("td")] and not page()("b")
    assert r"knn\_50\% \& \textless{}b\textgreater{}\$x\$ {[}red{]}" in (OUT / "tables/overview.tex").read_text()
    assert r"knn\_50% \& \<b\>\$x\$ \[red\]" in (OUT / "tables/overview.md").read_text()
    for name in ("summary.csv", "metrics.csv", "tables/overview.csv"):
        assert {next(iter(row.values())) for row in read_rows(OUT / name)} == {ODD, "'=1+1"}
    assert recsys("compare", OUT, OUT / "summary.csv", "--format", "json").rows == []


def test_a_label_stays_text_in_a_figure():
    svg = draw(
        Chart("c", "lines", "t", "", "x", "y", [1, 2], [Series(ODD, [1, 2]), Series(r"_$\bad{$", [2, 1])]), ["svg"]
    )["svg"]
    assert b"knn_50% &amp; &lt;b&gt;$x$ [red]" in svg and rb"_$\bad{$" in svg


def test_a_title_is_never_a_formula_or_a_terminal_code(study, recsys):
    Path("items.csv").write_text(Path("items.csv").read_text().replace("Film", "=Film\x1b[2J"))
    assert ",'=Film" in recsys("recommend study.yaml --user 1 --format csv").out
    assert recsys("recommend study.yaml --user 1 --format json").rows[0]["title"].startswith("=Film")
    assert "\x1b" not in recsys("recommend study.yaml --user 1 --explain").out


def test_sections_appear_only_with_their_data(study, recsys):
    recsys("sweep study.yaml --model CF")
    assert headings() == [
        "Findings",
        "Results",
        "Figures",
        "Error by user activity and item popularity",
        "Time",
        "Provenance",
    ]
    assert page().pre.text == "recsys sweep study.yaml --model CF"
    recsys("sweep study.yaml --set models.CF.neighbors=[3,9]")
    assert {"Tuning", "Which differences hold"} <= set(headings())
    recsys("sweep study.yaml --set", "models={p: popular}")
    assert headings() == ["Findings", "Results", "Figures", "Time", "Provenance"]


def test_thirty_models_and_a_rebuilt_report(recsys, tmp_path):
    made_up_files(tmp_path)
    models = {f"k={k}": {"kind": "item-knn", "neighbors": k} for k in range(1, 31)}
    assert recsys("sweep study.yaml --set grid.users=[20,40] --set", f"models={json.dumps(models)}").code == 0
    before = (OUT / "report.html").read_bytes()
    assert all(image["src"].startswith("data:image/png;base64,iVBOR") for image in page()("img"))
    assert not page()(["script", "link", "a"])
    for name in ("ratings.csv", OUT / "report.html"):
        Path(name).unlink()
    assert recsys("report study.yaml --figures svg --figures pdf").code == 0
    assert (OUT / "report.html").read_bytes() == before
    assert (OUT / "figures/mae-summary.pdf").read_bytes().startswith(b"%PDF")
    assert recsys("report results/study --spread interval").out.count(" to ") >= 60
    recsys("report study.yaml --out empty").refused("recsys sweep")


def test_every_command_prints_clean_json_and_csv(study, recsys, ml100k):
    lines = [f"{name} study.yaml" for name in ("describe", "split", "train", "predict", "evaluate", "sweep", "report")]
    lines += ["sweep study.yaml --dry-run", "recommend study.yaml --user 1 --explain", "graph clicks", "models"]
    lines += ["download ml-100k", "init ratings.csv --out FORM.yaml", "compare results/study other.csv"]
    Path("other.csv").write_text("model,users,items,mae\nCF,40,30,1\n")
    for line in lines:
        rows, text = (recsys(f"{line.replace('FORM', form)} --format {form}") for form in ("json", "csv"))
        assert len(rows.rows) == len(list(csv.DictReader(io.StringIO(text.out)))) > 0, line


def test_a_narrow_terminal_without_colour(study):
    reader, writer = pty.openpty()
    env = os.environ | {"NO_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}
    wide = ["--set", "metrics=[mae,rmse,mse,nmae,ndcg,recall]"]
    with subprocess.Popen([*COMMAND, "sweep", "study.yaml", *wide], stdout=writer, env=env), open(reader) as screen:
        os.close(writer)
        lines = []
        with pytest.raises((OSError, StopIteration)):  # how a terminal ends
            while True:
                lines.append(next(screen).rstrip())
    assert "NDCG@10" in "".join(lines) and max(map(len, lines)) <= 80 and "\x1b" not in "".join(lines)


def test_shell_completion():
    env = os.environ | {"_RECSYS_COMPLETE": "complete_bash", "COMP_WORDS": "recsys sweep th", "COMP_CWORD": "2"}
    assert subprocess.run(COMMAND, env=env, capture_output=True, text=True).stdout.split() == ["thesis", "thesis-1m"]


def test_a_dry_run_checks_and_writes_nothing(study, recsys):
    plan = recsys("sweep study.yaml --dry-run --format json --set models.CF.neighbors=[3,9]").rows
    assert plan[0] == {"model": "CF", "kind": "tfidf-cf", "settings_to_try": 2, "tasks": 3, "stored": 0}
    assert not Path("results").exists()
    recsys("sweep study.yaml --dry-run --set grid.users=99").refused("99 users")


def test_models_lists_every_kind_with_defaults(recsys):
    rows = recsys("models --format json").rows
    assert {row["kind"] for row in rows} == set(KINDS) and all(row["about"] for row in rows)
    assert all(row["meaning"] for row in rows if row["setting"])
    assert "neighbors = 30" in recsys("models tfidf-cf").out


def test_the_schema_accepts_shipped_configs_and_rejects_typos(recsys):
    validator = jsonschema.Draft202012Validator(recsys("schema").rows)
    for path in shipped_configs().values():
        validator.validate(yaml.safe_load(path.read_text("utf-8")))
    good = {"dataset": "ml-100k", "models": {"m": {"kind": "tfidf-cf", "neighbors": [3, "all"]}, "own": "a:B"}}
    validator.validate(good)
    for bad in ({"models": {"m": {"kind": "tfidf-cf", "neighbours": 3}}}, {"metrics": ["mea"]}, {"split": "kfolds"}):
        assert not validator.is_valid(good | bad)


def test_the_python_entry_point_gives_the_numbers_of_the_command(study, recsys):
    tables = api.run(yaml.safe_load(Path("study.yaml").read_text()), report=False)
    assert not Path("results/experiment/summary.csv").exists()
    assert tables["summary"].to_dict("records") == recsys("sweep study.yaml --format json").rows
    with pytest.raises(api.InputError, match="neighbors"):
        api.run("study.yaml", ["models.CF.neighbours=3"])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Mine: pass", ["subclass of", "Mine"]),
        ("import absent_library", ["cannot import", "absent_library"]),
        (
            "from recsys_cli.api import *\nclass Mine(Model):\n  def predict(self, pairs): return [1]",
            ["one number for each"],
        ),
    ],
)
def test_mistakes_in_a_model_of_your_own(study, recsys, source, words):
    Path("mine.py").write_text(source)
    recsys("sweep study.yaml --set models.m=mine:Mine").refused(*words)
