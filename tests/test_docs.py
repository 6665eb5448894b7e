"""The manual's commands run, its configs load, and its references are whole."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ROOT

from recsys_cli.cli.main import COMMANDS
from recsys_cli.common.files import shipped_configs
from recsys_cli.data.splits import SPLITS
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.experiment.plan import load_plan
from recsys_cli.experiment.reference import config_rows, model_rows
from recsys_cli.models.registry import KINDS, model_class

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text(name):
    return PAGES[name].read_text("utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_the_examples_of_a_page_run_in_order(study, recsys, ml100k, name):
    """A block that starts with `# NAME` is that file. Other Python blocks, and `recsys` lines, are run."""
    shutil.copytree(ROOT / "configs", "configs")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text(name), re.DOTALL):
        if file := re.match(r"# (\S+\.(py|yaml|csv))\n", block):
            Path(file[1]).write_text(block[file.end() :], "utf-8")
        elif language == "python":
            exec(block, {})
        elif language == "sh":
            for words in (shlex.split(line, comments=True) for line in block.splitlines() if line.startswith("recsys")):
                done = recsys("", *words[1:])
                assert done.code == 0, (words, done.err)
    for config in re.findall(r"`recsys sweep ([a-z0-9-]+)[` ]", text(name)):
        assert load_plan(config).labels
    for link in re.findall(r"\]\((?!http)([^)#]+)", text(name)):
        assert (PAGES[name].parent / link).exists(), link


def test_the_references_name_everything():
    def missing(names, page):
        return {name for name in names if not re.search(rf"`[^`\n]*\b{re.escape(name)}\b[^`\n]*`", text(page))}

    keys = [row["key"].rpartition(".")[2] for row in config_rows()]
    settings = [row["setting"] for kind in KINDS for row in model_rows(kind, model_class(kind)) if row["setting"]]
    assert not missing([*keys, *SPLITS, *METRICS], "config.md")
    assert not missing([*KINDS, *settings], "models.md")
    assert not missing([*(command.__name__ for command in COMMANDS), *shipped_configs()], "cli.md")
