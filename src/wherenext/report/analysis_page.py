"""The page that describes a set of check-ins."""

import math
import os

import numpy as np
import polars as pl

from wherenext.evaluation.analysis import Analysis
from wherenext.models.orient.statistics import LEAST_PAIRS, ORIENTED_ABOVE
from wherenext.report.charts import COLOURS, axis, curves, figure, plain
from wherenext.report.page import Figure, Page

MOST_MAPPED = 5000
_HOURS_SHOWN = ("08:00", "12:00", "18:00", "23:00")
_BY_TIME = {"hour": "Local hour", "weekday": "Weekday", "gap": "Gap (minutes)"}
_MEASURES = {"familiar_share": "Share of familiar check-ins", "deviation": "Deviation"}


def write_analysis(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """It shows how single users move, so only its owner may read the file."""
    tables, page = analysis.tables, Page("Check-ins: an analysis")
    page.record(analysis.record)
    page.table("Counts", _headed(tables["counts"]))

    page.heading("Places")
    places = tables["places"].head(MOST_MAPPED)
    page.text(
        f"The {places.height:,} busiest places. Homes, other private places and places with one "
        "visitor are left out. There is no background, as fetching one would disclose the area."
    )
    if places.height:
        page.figures({"Map": _map(places)})
        page.table("The 20 busiest", places.head(20).drop("lat", "lon"), folded=True)

    if "medians" in tables:
        _displacements(page, tables)

    page.heading("Familiar and unfamiliar places")
    page.text(
        "Under the rule AND, a place is familiar to a user who has checked in there epsilon times "
        "and on a share delta of their days; under OR, either is enough. A user or place with a "
        f"deviation above {ORIENTED_ABOVE} is oriented. It is given for those with {LEAST_PAIRS} "
        "or more places or visitors."
    )
    page.table("Shares under each rule", _headed(tables["familiarity"]))
    histograms = tables["familiarity_histograms"].group_by("measure", "of", maintain_order=True)
    page.figures(
        {
            f"{_MEASURES[measure]}, of {of}": _histogram(some, measure, of)
            for (measure, of), some in histograms
        }
    )
    page.write(path, private=True)


def _displacements(page: Page, tables: dict[str, pl.DataFrame]) -> None:
    share = axis("Share of moves up to this distance", range=[0, 1.02])
    chance = axis("Probability (per km)", type="log", dtick=1)
    page.heading("How far single users move")
    page.figures(
        {
            "Displacement": curves(tables["displacement_by_user"], share, "User"),
            "Check-in probability by distance": curves(tables["density_by_user"], chance, "User"),
        }
    )
    page.heading("How far everyone moves, by time")
    page.text("Bands are 95% intervals from resampling users. Click a legend to add a curve.")
    page.figures(
        {
            f"Displacement by {by}": curves(tables[name], share, legend, _HOURS_SHOWN)
            for by, legend in _BY_TIME.items()
            if (name := f"displacement_by_{by}") in tables
        }
    )
    page.table("Medians", _headed(tables["medians"]), folded=True)


def _headed(table: pl.DataFrame) -> pl.DataFrame:
    return table.rename(lambda name: name.replace("_", " ").replace("checkins", "check-ins"))


def _map(places: pl.DataFrame) -> Figure:
    places = places.reverse()  # the busiest are drawn on top
    lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
    if np.ptp(lon % 360) < np.ptp(lon) - 1:  # the set lies across the date line
        lon = lon % 360
    level = np.log10(places["checkins"].to_numpy())
    ticks = [n * 10**power for power in range(9) for n in (1, 3)]
    labels = [
        f"{plain(name or place)}<br>{plain(category or '')}<br>{count:,} check-ins"
        for place, name, category, count in places["place", "name", "category", "checkins"].rows()
    ]
    marker = {
        "color": level.round(3).tolist(),
        "size": (3 + 9 * (level / max(level.max(), 1)) ** 2).round(1).tolist(),
        "colorscale": "Viridis",
        "reversescale": True,
        "line": {"width": 0},
        "colorbar": {
            "title": {"text": "Check-ins"},
            "tickvals": np.log10(ticks).tolist(),
            "ticktext": [f"{tick:,}" for tick in ticks],
        },
    }
    trace: Figure = {"type": "scatter", "mode": "markers", "hoverinfo": "text", "text": labels}
    trace |= {"x": lon.round(5).tolist(), "y": lat.round(5).tolist(), "marker": marker}
    stretch = 1 / max(math.cos(math.radians(np.median(lat))), 0.05)
    y = axis("Latitude (degrees)", scaleanchor="x", scaleratio=stretch)
    return figure([trace], axis("Longitude (degrees)"), y, height=640)


def _histogram(bins: pl.DataFrame, measure: str, of: str) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": rule.upper(),
            "x": (some["from"] + 0.05).to_list(),
            "y": some["share"].to_list(),
            "marker": {
                "color": COLOURS[number],
                "pattern": {"shape": "/" * number, "solidity": 0.8},
            },
        }
        for number, ((rule,), some) in enumerate(bins.group_by("rule", maintain_order=True))
    ]
    title = _MEASURES[measure] + (" (the last bar is 1 or more)" if measure == "deviation" else "")
    x, y = axis(title, dtick=0.1), axis(f"Share of {of}")
    return figure(traces, x, y, height=300, legend={"title": {"text": "Rule"}})
