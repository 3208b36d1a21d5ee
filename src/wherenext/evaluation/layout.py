"""Figures laid out for the eye: a row for each model, and a column for each metric."""

import polars as pl

from wherenext.evaluation.next_visits import PER_USER
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.runs import COSTS


def main_metrics(protocol: Protocol, subset: str) -> tuple[str, ...]:
    k = protocol.usual_k
    if protocol.name == "slots":
        return f"pre@{k}", f"rec@{k}"
    return (f"pre@{k}" if subset == PER_USER else f"acc@{k}"), "mrr"


def wide(figures: pl.DataFrame, index: list[str], intervals: tuple[str, ...] = ()) -> pl.DataFrame:
    """Cells are text. The metrics named in `intervals` show theirs."""
    cells = [
        _cell(metric, value, *((low, high) if metric in intervals else (None, None)))
        for metric, value, low, high in figures.select("metric", "value", "low", "high").rows()
    ]
    long = figures.select(*index, "metric", cell=pl.Series(cells, dtype=pl.String))
    return long.pivot("metric", index=index, values="cell")


def _cell(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return ""
    if metric == "questions":
        return f"{value:,.0f}"
    if metric in COSTS:
        return f"{value:,.2f}"
    return f"{value:.4f}" if low is None else f"{value:.4f} ({low:.4f} to {high:.4f})"
