"""Arguments and forms of value that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wherenext.errors import InputError

Files = Annotated[list[Path], Argument(metavar="FILE", help="Check-ins; several make one set.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `fit` wrote.")]
OwnClass = Annotated[
    str | None,
    Option("--model", metavar="FILE.py:CLASS", help="The model's class, if it is your own."),
]
SaveAs = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Save there, and leave MODEL as it is."),
]
Database = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="A server's log: postgresql://... or sqlite:///PATH. By default WHERENEXT_DB, "
        "else the file MODEL.sqlite.",
    ),
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read a date such as 02/03/2013.")
]
Port = Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A setting of the model, or preset=paper; repeatable. `models NAME` lists them.",
    ),
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Threads; by default one a core. It changes no result.")
]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler that you trust, for the work that splits."),
]


def pairs(option: str, texts: Iterable[str] | None) -> dict[str, str]:
    found = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{option} takes KEY=VALUE, not {text!r:.100}.")
        found[key.strip()] = value
    return found
