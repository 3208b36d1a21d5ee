"""The page of one comparison."""

import os

import polars as pl

from wherenext.evaluation.figures import COST
from wherenext.evaluation.layout import main_metrics, wide
from wherenext.evaluation.results import Results
from wherenext.report.charts import axis, dots, lines
from wherenext.report.page import Figure, Page
from wherenext.report.wording import INTERVALS, axis_title, name_of


def write_evaluation(
    results: Results, path: str | os.PathLike[str], against: str | None = None
) -> None:
    """Leads are over `against`, by default the first model."""
    protocol, figures = results.protocol, results.figures()
    against = against or results.contenders[0].label
    leads = results.differences(against)
    page = Page(f"Evaluation: {protocol.name}")
    page.record(results.describe())
    page.text(INTERVALS)
    for (subset,), some in figures.group_by("subset", maintain_order=True):
        if subset == COST:
            continue
        count = some.filter(metric="questions")["value"][0]
        page.heading(f"{subset.capitalize()}: {count:,.0f} questions")
        metrics = main_metrics(protocol, subset)
        if (some.filter(pl.col("metric").is_in(metrics))["value"] > 0).any():
            page.figures({name_of(m): dots(some.filter(metric=m), axis_title(m)) for m in metrics})
        else:
            page.text("No model found any of these places.")
        if subset == "all":
            page.figures(by_list_length(some))
            if leads.height:
                page.figures(_leads(leads.filter(subset=subset), against, metrics))
        table = pl.concat([some, leads.filter(subset=pl.lit(subset))])
        page.table("Figures", wide(table, ["model"], metrics), folded=subset != "all")
    page.heading("Cost")
    page.table(
        "Seconds to fit, milliseconds to answer", wide(figures.filter(subset=COST), ["model"])
    )
    page.write(path)


def by_list_length(figures: pl.DataFrame) -> dict[str, Figure]:
    """`figures` are of one subset."""
    charts = {}
    for kind in ("acc", "ndcg", "pre", "rec"):
        some = figures.filter(pl.col("metric").str.starts_with(f"{kind}@"))
        some = some.with_columns(x=pl.col("metric").str.extract(r"@(\d+)").cast(pl.Int64))
        if some["x"].n_unique() > 1:
            x = axis("Length of the list, k (places)")
            y = axis(axis_title(kind), rangemode="tozero")
            charts[f"{name_of(kind)} by length of the list"] = lines(some, x, y)
    return charts


def _leads(leads: pl.DataFrame, against: str, metrics: tuple[str, ...]) -> dict[str, Figure]:
    leads = leads.with_columns(pl.col("model").str.strip_suffix(f" minus {against}"))
    return {
        f"Lead over {against} in {name_of(metric)}": dots(
            leads.filter(metric=metric), f"Difference in {name_of(metric)}", zero=True
        )
        for metric in metrics
    }
