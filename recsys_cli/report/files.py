"""Every file of a finished run, by its name in the results folder."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path

from recsys_cli.common.csvtext import rows_csv
from recsys_cli.report import markup, tables
from recsys_cli.report.drawing import draw_all
from recsys_cli.report.findings import findings
from recsys_cli.report.results import FILE, Results
from recsys_cli.report.sections import sections

WRITERS = {"csv": markup.as_csv, "md": markup.as_markdown, "tex": markup.as_latex}


def render(results: Results) -> dict[str, bytes]:
    parts = sections(results)
    formats = list(dict.fromkeys(["png", *results.options["figures"]]))
    images = draw_all([chart for section in parts for chart in section.charts], formats)
    published = [row for name in results.measured for row in results.beside_published(name)]
    long = {"spread": results.spread, "pairs": results.pairs, "published": published}
    texts = {
        "metrics.csv": rows_csv(results.metrics),
        "summary.csv": rows_csv(results.summary),
        **{f"tables/{name}.csv": rows_csv(rows) for name, rows in long.items() if rows},
        **{
            f"tables/{table.name}.{form}": write(table)
            for part in parts
            for table in part.tables + part.folded
            for form, write in WRITERS.items()
        },
        "report.html": _page(results, {name: found["png"] for name, found in images.items()}),
        "manifest.json": json.dumps(results.manifest, indent=1, ensure_ascii=False) + "\n",
        FILE: results.to_json(),
    }
    figures = {f"figures/{name}.{form}": content for name, found in images.items() for form, content in found.items()}
    return figures | {name: text.encode(errors="replace") for name, text in texts.items()}


def _page(results: Results, images: Mapping[str, bytes]) -> str:
    import jinja2

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined).render(
        results=results,
        findings=findings(results),
        sections=sections(results, "interval"),
        time=tables.time_table(results),
        images={name: base64.b64encode(content).decode() for name, content in images.items()},
        config=json.dumps(results.manifest["config"], indent=2, ensure_ascii=False),
        text_of=markup.text_of,
        is_bold=markup.is_bold,
    )
