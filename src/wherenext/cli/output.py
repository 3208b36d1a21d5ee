"""Where a command's table goes, and in which form."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wherenext.cli.groups import Group
from wherenext.cli.terminal import note, printable, show
from wherenext.errors import InputError, unknown

if TYPE_CHECKING:
    import polars as pl

_DECIMALS = {"lat": 5, "lon": 5, "distance_km": 2}
_ESCAPED = (
    "An id or name that a spreadsheet would run as a formula got a leading apostrophe. "
    "--raw, JSON and Parquet leave it unchanged."
)


class Output(Group):
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="table, json, csv, geojson, markdown, latex or parquet. "
            "By default a table, or what the name of --output ends in.",
        ),
    ] = None
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file.")
    ] = None
    raw: Annotated[
        bool, Option("--raw", help="In CSV, leave text that starts with = + - or @ unescaped.")
    ] = False

    def __post_init__(self) -> None:
        """Mistakes are refused before the work, not after it."""
        from wherenext import tables

        if self.format not in (None, "table", *tables.FORMATS):
            raise unknown("format", self.format, ["table", *tables.FORMATS])
        if self.output is not None:
            if self.format == "table":
                raise InputError("A table is for the terminal. For a file, try --format markdown.")
            if self.format is None:
                tables.format_of(self.output)
            check_target(self.output)

    @property
    def is_table(self) -> bool:
        return self.output is None and self.format in (None, "table")

    def write(self, frame: "pl.DataFrame", private: bool = False) -> None:
        from wherenext import tables

        if self.output is not None:
            escaped = tables.write(frame, self.output, self.format, self.raw, private)
        elif self.format is None or self.format == "table":
            return show(as_table(frame))
        else:
            text, escaped = tables.render(frame, self.format, self.raw)
            show(text, end="", exact=True)
        if escaped:
            note(_ESCAPED)
        return None


def check_target(path: Path, *sources: Path | None) -> None:
    """Refuse a file that cannot be written, or that is also read."""
    try:
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        if path.is_file() and any(s and s.exists() and path.samefile(s) for s in sources):
            raise InputError(f"{path} is read by this command. Write to another file.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def check_model_target(path: Path, *sources: Path | None) -> None:
    """A slip such as `-o *.csv` must not put a model in place of someone's data."""
    from wherenext.store.container import is_other_file

    check_target(path, *sources)
    if path.is_file() and is_other_file(path):
        raise InputError(f"{path} is not a wherenext model file. Remove it, or write to another.")


def as_table(frame: "pl.DataFrame") -> str:
    """Aligned columns. No cell is cut or wrapped, so that an id can be copied."""
    from rich.cells import cell_len

    columns = []
    for column in frame:
        cells = [_cell(value, column.name) for value in [column.name, *column.to_list()]]
        width = max(map(cell_len, cells))
        cells.insert(1, "-" * width)
        pad = str.rjust if column.dtype.is_numeric() else str.ljust
        columns.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _cell(value: Any, column: str) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        tiny = 0 < abs(value) < 1e-3 and column not in _DECIMALS
        return f"{value:.1e}" if tiny else f"{value:.{_DECIMALS.get(column, 4)}f}"
    if isinstance(value, datetime):
        return f"{value:%a %Y-%m-%d %H:%M}"
    return printable(str(value)).replace("\n", " ").replace("\t", " ")
