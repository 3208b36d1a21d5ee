"""Charts of frames with `value`, and perhaps `low` and `high`. Shape backs up every colour."""

from collections.abc import Collection
from html import escape
from typing import Any

import polars as pl

from wherenext.evaluation.contenders import RIVALS
from wherenext.report.page import Figure

# Okabe and Ito's palette, without the yellow that fades on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_GREY = "#8a8a8a"
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "cross")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def plain(text: object) -> str:
    """Plotly reads some HTML in its labels, links among it."""
    return escape(str(text), quote=False)


def axis(title: str, **more: Any) -> dict[str, Any]:
    look = {"gridcolor": "#e8e8e8", "automargin": True, "showline": True, "zeroline": False}
    return look | {"title": {"text": plain(title), "standoff": 8}, "exponentformat": "power"} | more


def figure(data: list[Any], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": 380,
        "margin": {"l": 10, "r": 10, "t": 25, "b": 10},
        "font": {"family": "system-ui, sans-serif", "color": "#1a1a1a"},
        "hovermode": "closest",
    }
    return {"data": data, "layout": layout | more}


def dots(frame: pl.DataFrame, title: str, zero: bool = False) -> Figure:
    """A dot and its interval for each model. `zero` marks no difference."""
    names = frame["model"].to_list()
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": frame["value"].to_list(),
        "y": [plain(name) for name in names],
        "error_x": _error_bars(frame, "#555555"),
        "marker": {"size": 9, "color": [_GREY if n in RIVALS else COLOURS[0] for n in names]},
        "hovertemplate": "%{y}: %{x:.4f}<extra></extra>",
        "cliponaxis": False,
    }
    x = axis(title, rangemode="tozero", zeroline=zero, zerolinewidth=1.5)
    y = axis("", type="category", range=[len(names) - 0.5, -0.5], dtick=1)
    return figure([trace], x, y, height=110 + 26 * len(names))


def lines(frame: pl.DataFrame, x: dict[str, Any], y: dict[str, Any]) -> Figure:
    """A line with error bars along `x` for each model; one with no `x` is a level."""
    along = frame["x"].drop_nulls().unique(maintain_order=True)
    along = along.sort() if along.dtype.is_numeric() else along
    traces = []
    for number, some in enumerate(frame.partition_by("model", maintain_order=True)):
        name = some["model"][0]
        if name in RIVALS:
            colour, dash = _GREY, _DASHES[1 + RIVALS.index(name)]
        else:
            lap, shade = divmod(number, len(COLOURS))
            colour, dash = COLOURS[shade], _DASHES[lap % len(_DASHES)]
        trace = {"type": "scatter", "name": plain(name), "line": {"color": colour, "dash": dash}}
        if some["x"].null_count():
            trace |= {"mode": "lines", "x": [along[0], along[-1]], "y": [some["value"][0]] * 2}
        else:
            some = some.sort("x") if along.dtype.is_numeric() else some
            trace |= {
                "mode": "lines+markers",
                "x": some["x"].to_list(),
                "y": some["value"].to_list(),
                "error_y": _error_bars(some, colour),
                "marker": {"symbol": _SYMBOLS[number % len(_SYMBOLS)], "size": 7},
            }
        traces.append(trace)
    ticks = {
        "tickvals": along.to_list(),
        "type": "linear" if along.dtype.is_numeric() else "category",
    }
    return figure(traces, ticks | x, y, height=max(380, 90 + 21 * len(traces)), showlegend=True)


def curves(
    frame: pl.DataFrame, y: dict[str, Any], legend: str, shown: Collection[str] = ()
) -> Figure:
    """A curve along `km` for each group, in its band. Those not `shown` wait in the legend."""
    groups = frame.partition_by("group", maintain_order=True)
    first = [name for name in frame["group"].unique(maintain_order=True) if name in shown]
    order = list(dict.fromkeys([*first, *frame["group"].unique(maintain_order=True)]))
    traces = []
    for some in groups:
        name, km = some["group"][0], some["km"].to_list()
        number = order.index(name)
        colour = COLOURS[number % len(COLOURS)]
        visible = True if name in first or not first else "legendonly"
        common: dict[str, Any] = {
            "type": "scatter",
            "mode": "lines",
            "legendgroup": str(number),
            "visible": visible,
        }
        if "low" in some.columns and not some["low"].null_count():
            band = {"x": km + km[::-1], "y": [*some["high"], *some["low"].reverse()]}
            look = {"fill": "toself", "fillcolor": colour, "opacity": 0.15, "line": {"width": 0}}
            traces.append(common | band | look | {"showlegend": False, "hoverinfo": "skip"})
        line = {"color": colour, "dash": _DASHES[number % len(_DASHES)]}
        curve = {"name": plain(name), "x": km, "y": some["value"].to_list(), "line": line}
        traces.append(common | curve | {"legendrank": number})
    x = axis("Distance from the previous check-in (km)", type="log", dtick=1, exponentformat="none")
    key = {"title": {"text": plain(legend)}, "tracegroupgap": 0}
    return figure(traces, x, y, showlegend=True, legend=key)


def _error_bars(frame: pl.DataFrame, colour: str) -> dict[str, Any]:
    return {
        "type": "data",
        "array": (frame["high"] - frame["value"]).to_list(),
        "arrayminus": (frame["value"] - frame["low"]).to_list(),
        "color": colour,
        "thickness": 1,
        "width": 3,
    }
