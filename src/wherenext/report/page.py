"""One HTML file that holds its own script, and may load nothing else."""

import json
import os
from html import escape
from types import ModuleType
from typing import Any

import polars as pl

from wherenext.errors import require_extra
from wherenext.files import replacing

Figure = dict[str, Any]
"""Plotly's `data` and `layout`."""

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 1240px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
.record { color: #555; font-size: 13px; margin: .15rem 0 }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));
  gap: 0 1.5rem }
figure { margin: 1.25rem 0 0; min-width: 0 } figcaption, summary { font-weight: 600 }
details { margin: 1rem 0; overflow-x: auto } summary { cursor: pointer }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left;
  white-space: nowrap }
.number { text-align: right }
"""
# The buttons are listed, as some of Plotly's own would send the figure to its servers.
_DRAW = """
for (const source of document.querySelectorAll("figure script")) {
  const { data, layout } = JSON.parse(source.textContent);
  Plotly.newPlot(source.previousElementSibling, data, layout, {
    responsive: true, displaylogo: false, toImageButtonOptions: { format: "svg" },
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "autoScale2d", "resetScale2d"]],
  });
}
"""


def require_plotly() -> ModuleType:
    return require_extra("plotly.offline", "report")


class Page:
    """Whatever is added is text, never markup."""

    def __init__(self, title: str) -> None:
        self._title, self._parts = title, [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def record(self, lines: list[str]) -> None:
        self._parts += [f'<p class="record">{escape(line)}</p>' for line in lines]

    def figures(self, by_caption: dict[str, Figure]) -> None:
        """Side by side, where there is room."""
        self._parts.append('<div class="figures">')
        for caption, figure in by_caption.items():
            source = json.dumps(figure, allow_nan=False).replace("<", "\\u003c")
            self._parts.append(
                f"<figure><figcaption>{escape(caption)}</figcaption><div></div>"
                f'<script type="application/json">{source}</script></figure>'
            )
        self._parts.append("</div>")

    def table(self, caption: str, frame: pl.DataFrame, folded: bool = False) -> None:
        kinds = [' class="number"' if dtype.is_numeric() else "" for dtype in frame.dtypes]

        def row(tag: str, values: Any) -> str:
            cells = zip(kinds, map(_spelt, values), strict=True)
            return f"<tr>{''.join(f'<{tag}{kind}>{escape(text)}</{tag}>' for kind, text in cells)}"

        rows = [row("th", frame.columns), *(row("td", values) for values in frame.iter_rows())]
        self._parts.append(
            f"<details{'' if folded else ' open'}><summary>{escape(caption)}</summary>"
            f"<table>{''.join(rows)}</table></details>"
        )

    def write(self, path: str | os.PathLike[str], private: bool = False) -> None:
        lines = [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(self._title)}</title><style>{_STYLE}</style></head><body>",
            *self._parts,
            f"<script>{require_plotly().get_plotlyjs()}</script>",
            f"<script>{_DRAW}</script></body></html>",
        ]
        with replacing(path, private) as file:
            file.write("\n".join(lines).encode(errors="replace"))


def _spelt(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.4f}" if abs(value) < 1 else f"{value:,.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)
