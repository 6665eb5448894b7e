"""A paper's claims, as a config states them, judged from the measured numbers."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from recsys_cli.common.errors import plural
from recsys_cli.common.schema import Names, Schema
from recsys_cli.common.types import Row
from recsys_cli.evaluation.metrics import METRICS

TIED = 1e-6  # a smaller lead is none
Cells = dict[tuple[int, int], dict[str, float]]


class Claim(Schema):
    says: str = Field(description="The claim in words.")
    kind: Literal["lower", "higher", "gap", "best-cell", "worst-cell"] = Field(
        description="`lower`/`higher`: than the others in every cell. `gap`: a mean so many percent above theirs."
    )
    model: str = Field(description="The model that the claim is about.")
    than: Names = Field(default=[], description="The models that it is compared with.")
    metric: str | None = Field(default=None, description="The first metric of the config if left out.")
    percent: float | None = Field(default=None, description="For `gap`: the claimed percentage.")
    within: float = Field(default=2.0, ge=0, description="For `gap`: how many points off still counts.")
    cell: tuple[PositiveInt, PositiveInt] | None = Field(
        default=None, description="For `best-cell` and `worst-cell`: [users, items]."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key in {"gap": ["than", "percent"], "lower": ["than"], "higher": ["than"]}.get(self.kind, ["cell"]):
            if getattr(self, key) in (None, []):
                raise ValueError(f"a claim of kind {self.kind} needs `{key}`.")
        return self


def judge(claim: Claim, metric: str, summary: Sequence[Row], pairs: Sequence[Row]) -> Row:
    cells: Cells = {}
    for row in summary:
        if row.get(metric) is not None:
            cells.setdefault((row["users"], row["items"]), {})[row["model"]] = row[metric]
    complete = cells and all({claim.model, *claim.than} <= cell.keys() for cell in cells.values())
    if not complete or (claim.cell and (claim.cell not in cells or len(cells) == 1)):
        verdict, evidence = "not tested", "This run lacks a model, metric or cell that the claim needs."
    elif claim.kind == "gap":
        verdict, evidence = _gap(claim, metric, cells)
    elif claim.cell:
        verdict, evidence = _extreme(claim, metric, cells)
    else:
        verdict, evidence = _order(claim, metric, cells, pairs)
    return {"claim": claim.says, "verdict": verdict, "evidence": evidence}


def _verdict(holds: bool) -> str:
    return "holds" if holds else "does not hold"


def _mean(cells: Cells, model: str) -> float:
    return float(np.mean([cell[model] for cell in cells.values()]))


def _gap(claim: Claim, metric: str, cells: Cells) -> tuple[str, str]:
    ours, theirs = _mean(cells, claim.model), float(np.mean([_mean(cells, model) for model in claim.than]))
    percent = 100 * (ours / theirs - 1) if theirs else np.inf
    evidence = f"Mean {METRICS[metric].title} is {ours:.4f} against {theirs:.4f}, a gap of {percent:+.2f}%."
    return _verdict(abs(percent - (claim.percent or 0)) <= claim.within), evidence


def _extreme(claim: Claim, metric: str, cells: Cells) -> tuple[str, str]:
    sign = METRICS[metric].sign * (1 if claim.kind == "best-cell" else -1)
    order = sorted(cells, key=lambda cell: sign * cells[cell][claim.model])
    place, (users, items) = [cell == claim.cell for cell in order].index(True), order[0]
    evidence = (
        f"The {claim.kind.replace('-', ' ')} for {claim.model} is {users} × {items} "
        f"({cells[order[0]][claim.model]:.4f})"
    )
    if place:
        evidence += (
            f"; the claimed one comes number {place + 1} of {len(order)} ({cells[order[place]][claim.model]:.4f})"
        )
    return _verdict(place == 0), f"{evidence}."


def _order(claim: Claim, metric: str, cells: Cells, pairs: Sequence[Row]) -> tuple[str, str]:
    sign = 1 if claim.kind == "lower" else -1
    real = {
        (row["users"], row["items"], frozenset((row["model"], row["against"])))
        for row in pairs
        if row["metric"] == metric and row["holds"]
    }
    leads = [min(sign * (cell[other] - cell[claim.model]) for other in claim.than) for cell in cells.values()]
    ahead = [key for key, lead in zip(cells, leads, strict=True) if lead > TIED]
    tied = sum(abs(lead) <= TIED for lead in leads)
    shown = [key for key in ahead if all((*key, frozenset((claim.model, other))) in real for other in claim.than)]
    means = ", ".join(f"{model} {_mean(cells, model):.4f}" for model in (claim.model, *claim.than))
    means = f"Mean {METRICS[metric].title}: {means}"
    evidence = (
        f"{claim.model} is {claim.kind} in {len(ahead)} of {plural(len(cells), 'cell')}, "
        f"significantly in {len(shown)}{f'; {tied} more are tied to six places' * bool(tied)}. {means}."
    )
    if len(cells) == 1:
        outcome = "significantly" if shown else "but not significantly" if ahead else ""
        evidence = f"{claim.model} is {f'{claim.kind}, {outcome}' if ahead else f'not {claim.kind}'}. {means}."
    unproven = len(ahead) == len(cells) and len(shown) < len(cells)
    return (
        f"holds, but not significantly{' everywhere' * (len(cells) > 1)}"
        if unproven
        else _verdict(len(ahead) == len(cells))
    ), evidence
