"""The order of a report. A section is left out when the run has nothing for it."""

from dataclasses import dataclass, field

from recsys_cli.report import charts, published, tables
from recsys_cli.report.chart import Chart
from recsys_cli.report.markup import Table
from recsys_cli.report.results import Results

READINGS_SHOWN = 15


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    folded: list[Table] = field(default_factory=list)  # detail that the page shows on request


def sections(results: Results, spread: str | None = None) -> list[Section]:
    if results.walkthrough:
        return [
            Section("The worked example", published.walkthrough_tables(results), [charts.walkthrough_chart(results)])
        ]
    grid = len(results.cells) > 1
    further = [table for name in results.measured[1:] if grid for table in tables.grid_tables(results, name, spread)]
    tuned, readings = tables.tuned_table(results), published.distance_table(results)
    long = bool(tuned) and len(tuned[0].rows) > READINGS_SHOWN
    found = [
        Section("Results", [tables.overview(results)] * grid + tables.main_tables(results, spread), folded=further),
        Section("Which differences hold", tables.pairs_table(results)),
        Section("Figures", charts=charts.main_charts(results)),
        Section(
            "Beside the published work",
            published.published_tables(results) + published.claims_table(results) + readings,
        ),
        Section(
            "Error by user activity and item popularity",
            tables.breakdown_tables(results),
            charts.breakdown_charts(results),
        ),
        Section("Tuning", [] if long else tuned, folded=tuned if long else []),
    ]
    return [section for section in found if section.tables or section.charts or section.folded]


def terminal_tables(results: Results) -> list[Table]:
    """What `sweep` prints; the files hold more."""
    if results.walkthrough:
        return published.walkthrough_tables(results)
    if results.distances:
        return [tables.overview(results), *published.distance_table(results, READINGS_SHOWN)]
    tuned = [table for table in tables.tuned_table(results) if len(table.rows) <= READINGS_SHOWN]
    pairs = tables.pairs_table(results) if len(results.cells) == 1 else []
    return (
        tables.main_tables(results)
        + pairs
        + tuned
        + published.published_tables(results)
        + published.claims_table(results)
    )
