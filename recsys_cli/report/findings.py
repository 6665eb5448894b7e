"""What a run found, in plain sentences made from its numbers."""

import numpy as np

from recsys_cli.common.errors import plural
from recsys_cli.evaluation.metrics import METRICS
from recsys_cli.report.results import Results

AGREES = 0.02  # a measured value within this share of the published one agrees with it
LOW_COVERAGE = 0.95


def findings(results: Results) -> list[str]:
    if results.walkthrough:
        return results.walkthrough["findings"]
    judged = [name for name in results.measured if METRICS[name].better]
    leading = [next((name for name in judged if METRICS[name].ranking == kind), None) for kind in (False, True)]
    sentences = [_best(results, name) for name in judged if name in leading]
    sentences += [text for name in results.measured if (text := _against_published(results, name))]
    if results.distances:
        near = results.distances[0]
        sentences.append(
            f"Of {plural(len(results.distances), 'reading')}, the nearest to the published values is "
            f"{near['model']} under "
            f"{results.title(near['metric'])}, {near['distance']:.4f} from the published "
            f"{near['published_as']} (root mean square)."
        )
    if verdicts := [claim["verdict"].partition(",")[0] for claim in results.claims]:
        counts = {"holds": "borne out", "does not hold": "not borne out", "not tested": "not tested"}
        said = ", ".join(f"{verdicts.count(key)} {words}" for key, words in counts.items() if key in verdicts)
        weak = sum("not significantly" in claim["verdict"] for claim in results.claims)
        doubt = f" For {weak} of those borne out, chance is not ruled out everywhere." * bool(weak)
        sentences.append(f"{plural(len(verdicts), 'claim')} judged from the measured numbers: {said}.{doubt}")
    shares = {label: share for label in results.labels if (share := results.coverage(label)) is not None}
    if thin := [f"{label} ({1 - share:.0%})" for label, share in shares.items() if share < LOW_COVERAGE]:
        sentences.append(f"Many predictions fell back to a mean for lack of evidence: {', '.join(thin)}.")
    return sentences


def _best(results: Results, metric: str) -> str:
    best, *rest = results.ranked(metric)
    title, cells, value = results.title(metric), results.cells, results.overall(best, metric)
    over = f" (mean over {len(cells)} cells)" if len(cells) > 1 else ""
    if not rest:
        return f"{best} has {title} {value:.4f}{over}."
    extreme = "lowest" if METRICS[metric].better == "lower" else "highest"
    text = (
        f"{best} has the {extreme} {title}{over}: {value:.4f}, against {results.overall(rest[0], metric):.4f} "
        f"for {rest[0]}."
    )
    entries = [results.entry(best, cell, metric) for cell in cells]
    wins = sum(bool(entry.get("winner")) for entry in entries)
    if all(entry.get("low") is None for entry in entries):
        text += " There are too few users to test the difference."
    elif len(cells) > 1:
        text += f" It is significantly better than every other model in {wins} of {len(cells)} cells."
    else:
        text += " It is significantly better than every other model." if wins else " That lead could be chance."
    caveats = next(model["caveats"] for model in results.models if model["label"] == best)
    return text + "".join(f" It {caveat}." for caveat in caveats if not METRICS[metric].ranking)


def _against_published(results: Results, metric: str) -> str | None:
    if not (rows := results.beside_published(metric)):
        return None
    ours, theirs = (np.array([row[side] for row in rows]) for side in ("measured", "published"))
    agree = int((np.abs(ours - theirs) <= AGREES * np.abs(theirs)).sum())
    verdict = "reproduce" if agree == len(rows) else "reproduce in part" if agree else "do not reproduce"
    return (
        f"The values published in {results.reference['title']} {verdict}: {results.title(metric)} averages "
        f"{ours.mean():.4f} as "
        f"measured and {theirs.mean():.4f} as published, and {agree} of {len(rows)} entries agree within {AGREES:.0%}."
    )
