"""Turn scores into the run's results, and write them out."""

import platform
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from recsys_cli import __version__
from recsys_cli.common.errors import log
from recsys_cli.common.files import source_digest
from recsys_cli.common.types import Row
from recsys_cli.data import known
from recsys_cli.data.dataset import Dataset
from recsys_cli.evaluation import claims, expected
from recsys_cli.evaluation.scores import Score, breakdown, grouped, statistics, summarise
from recsys_cli.experiment.config import metric_name
from recsys_cli.experiment.plan import Plan
from recsys_cli.experiment.publish import publish
from recsys_cli.report.files import render
from recsys_cli.report.results import Results

LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "pydantic")


def published(plan: Plan) -> list[Row]:
    reference = plan.config.reference
    return expected.read_summary(plan.source.path(reference.file)) if reference else []


def conclude(plan: Plan, dataset: Dataset, scores: Sequence[Score], started: float, work: dict[str, int]) -> Results:
    results = gather(plan, dataset, scores)
    results.manifest = _manifest(plan, results, time.perf_counter() - started, work) | {"set_aside": dataset.set_aside}
    if plan.config.walkthrough:
        from recsys_cli.experiment.walkthrough import walk_through

        results.walkthrough = walk_through(plan, plan.config.walkthrough, dataset)
    return results


def write(results: Results, out: Path) -> None:
    publish(out, render(results))
    log.info(f"Wrote tables, figures and report.html to {out}")


def gather(plan: Plan, dataset: Dataset, scores: Sequence[Score]) -> Results:
    config, reference = plan.config, plan.config.reference
    summary, (spread, pairs), theirs = (
        summarise(scores, plan.metrics),
        statistics(scores, plan.metrics),
        published(plan),
    )
    by_model = {key[0]: found for key, found in grouped(scores, "model").items()}
    return Results(
        name=plan.name,
        options=config.report.model_dump(),
        metric_names=plan.metrics,
        models=[_about(plan, dataset, label, sum(each.seconds for each in by_model[label])) for label in plan.labels],
        top=config.ranking.top,
        metrics=[each.row for each in scores],
        summary=summary,
        spread=spread,
        pairs=pairs,
        breakdown=breakdown(scores),
        tuned=[
            {key: each.row[key] for key in ("model", "fold", "users", "items")} | {"chosen": each.chosen}
            for each in scores
            if each.chosen
        ],
        reference={"title": reference.title or Path(reference.file).stem, "note": reference.note, "rows": theirs}
        if reference
        else {},
        distances=expected.distances(theirs, summary, reference.readings) if reference else [],
        claims=[
            claims.judge(claim, metric_name(claim.metric or plan.metrics[0]), summary, pairs) for claim in config.claims
        ],
    )


def _about(plan: Plan, dataset: Dataset, label: str, seconds: float) -> Row:
    spec = plan.specs[label]
    notes = dict.fromkeys(note for each in spec.candidates for note in spec.model(each, dataset.ratings).caveats())
    return {"label": label, "kind": spec.kind, "seconds": round(seconds, 3), "caveats": list(notes)}


def _manifest(plan: Plan, results: Results, seconds: float, work: dict[str, int]) -> dict[str, Any]:
    loaded = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    return {
        "format": "manifest",
        "version": 1,
        "command": shlex.join(["recsys", "sweep", plan.given_as, *plan.arguments]),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": plan.resolved(),
        "checksums": plan.source.checksums,
        "citation": known.CITATION if plan.config.dataset.name else None,
        "versions": {"recsys": __version__, "python": platform.python_version(), **loaded},
        "source_digest": source_digest(),
        "git_commit": _git_commit(plan.source.base),
        "timings": {"total": round(seconds, 3), "models": {m["label"]: m["seconds"] for m in results.models}},
        "tasks": work,
    }


def _git_commit(folder: Path) -> str | None:
    """The commit of the repository that holds the config, if there is one."""
    try:
        done = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()
