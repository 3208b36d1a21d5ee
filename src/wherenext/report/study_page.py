"""The page of a study."""

import os

import polars as pl

from wherenext.evaluation.contenders import RIVALS
from wherenext.evaluation.figures import HISTORY_SUBSETS
from wherenext.evaluation.layout import main_metrics, wide
from wherenext.evaluation.next_visits import PER_USER
from wherenext.evaluation.studies.running import Finding, Findings
from wherenext.report.charts import axis, dots, lines
from wherenext.report.evaluation_page import by_list_length
from wherenext.report.page import Figure, Page
from wherenext.report.wording import INTERVALS, axis_title, name_of

_READINGS = {"all": "for each check-in", PER_USER: "with one list for each user"}


def write_study(findings: Findings, path: str | os.PathLike[str]) -> None:
    page = Page(f"Study: {findings.name}")
    page.text(findings.question)
    page.record(findings.record)
    page.text(INTERVALS)
    for finding in findings.experiments:
        both = finding.protocol.name == "sts"  # its paper's metrics can be read in two ways
        for subset in _READINGS if both else ["all"]:
            page.heading(finding.experiment.title + (f", {_READINGS[subset]}" if both else ""))
            if subset == "all":
                page.record(finding.record)
            _show(page, finding, subset)
    page.write(path)


def _show(page: Page, finding: Finding, subset: str) -> None:
    experiment, metrics = finding.experiment, main_metrics(finding.protocol, subset)
    figures, along = finding.table.filter(subset=pl.lit(subset)), None
    if experiment.by == "history":
        figures = finding.table.filter(pl.col("subset").is_in(list(HISTORY_SUBSETS)))
        figures = figures.with_columns(x=pl.col("subset").str.strip_suffix(" places"))
        along = "Places in the user's history"
    elif experiment.sweep:
        along = experiment.sweep.axis
    elif experiment.by == "list length":
        best = pl.col("value").filter(pl.col("metric") == metrics[1]).first().over("model")
        figures = figures.sort(best, descending=True, maintain_order=True)

    def chart(some: pl.DataFrame, title: str, zero: bool) -> Figure:
        if along is None:
            return dots(some, title, zero)
        return lines(some, axis(along), axis(title, rangemode="tozero", zeroline=zero))

    page.figures(
        {name_of(m): chart(figures.filter(metric=m), axis_title(m), False) for m in metrics}
    )
    # The rivals' leads would dwarf those that the study is about. The reference leads itself by 0.
    others = figures.filter(~pl.col("model").is_in(RIVALS))
    if others["lead"].count():
        leads = others.with_columns(
            value=pl.col("lead").fill_null(0), low="lead_low", high="lead_high"
        )
        page.figures(
            {
                f"Lead in {name_of(metric)} over {figures['reference'][0]}": chart(
                    leads.filter(metric=metric), f"Difference in {name_of(metric)}", True
                )
                for metric in metrics
            }
        )
    if experiment.by == "list length":
        page.figures(by_list_length(figures))
    shown = figures.filter(pl.col("metric").is_in([*metrics, "questions"]))
    if along is None:
        page.table("Figures", wide(shown, ["model"], metrics))
    else:
        shown = shown.sort("x", nulls_last=True, maintain_order=True) if experiment.sweep else shown
        table = wide(shown, ["model", "x"], metrics).cast({"x": pl.String})
        page.table("Figures", table.rename({"x": along}), folded=True)
