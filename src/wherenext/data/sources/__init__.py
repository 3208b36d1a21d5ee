"""Any source of rows, opened as a `Table`. A file's kind is told by its content, not its name."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from wherenext.data.sources.delimited import delimited_table
from wherenext.data.sources.frames import library_errors, pandas_table, polars_table
from wherenext.data.sources.parquet import parquet_table
from wherenext.data.sources.records import is_json_lines, json_document, json_table, records_table
from wherenext.data.sources.streams import File, decoded, detect_encoding, open_file
from wherenext.data.sources.table import Table
from wherenext.data.sources.workbook import workbook_table
from wherenext.errors import InputError

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|"}

# Python lists these as encodings, but they can decode to halves of characters.
_ESCAPINGS = {"utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna"}


@dataclass(frozen=True)
class Storage:
    """What the user says of a file, in place of what would be detected."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def pieces_of(source: Any) -> list[Any]:
    """Several files or frames apart; anything else, such as a list of rows, as one piece."""
    if _is_table(source) or isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        return [source]
    items = list(source)
    return items if items and all(map(_is_table, items)) else [items]


def open_table(source: Any, storage: Storage, name: str = "the table") -> Table:
    if is_path(source) or hasattr(source, "read"):
        return _file_table(open_file(source), storage)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return pandas_table(name, source)
    if isinstance(source, pl.DataFrame):
        return polars_table(name, source)
    if _is_table(source):
        with library_errors(name):
            frame = source.collect() if isinstance(source, pl.LazyFrame) else pl.DataFrame(source)
        return polars_table(name, frame)
    if isinstance(source, Mapping):
        return records_table(name, _rows_of(source))
    if isinstance(source, list):
        return records_table(name, source)
    raise InputError(
        f"Cannot read a {type(source).__name__} as {name}. Give a path, a list of paths, a "
        "Polars, pandas or Arrow frame, or a list of dicts."
    )


def open_document(source: Any, storage: Storage) -> Any:
    """The content of a file named .json, for what is no table."""
    file = open_file(source)
    return json_document(file, _encoding(file, storage))


def _is_table(source: object) -> bool:
    marks = ("read", "__arrow_c_stream__", "iloc")
    return (
        is_path(source)
        or isinstance(source, pl.LazyFrame)
        or any(hasattr(source, mark) for mark in marks)
    )


def _rows_of(mapping: Mapping[Any, Any]) -> list[Any]:
    """A dict is one row, unless it holds columns of one length."""
    columns = list(mapping.values())
    if not columns or not all(
        isinstance(column, list | tuple) or getattr(column, "shape", ()) for column in columns
    ):
        return [mapping]
    if len(set(map(len, columns))) > 1:
        raise InputError("The columns differ in length. Give each a value for every row.")
    return [dict(zip(mapping, row, strict=True)) for row in zip(*columns, strict=True)]


def _file_table(file: File, storage: Storage) -> Table:
    start = file.start(8)
    if not start:
        return records_table(file.name, [], "an empty file")
    if start.startswith((b"PK\x03\x04", b"PAR1")) and file.is_packed():
        raise InputError(f"{file.name} is a packed workbook or Parquet file. Unpack it first.")
    if start.startswith(b"PK\x03\x04"):
        return workbook_table(file, storage.sheet)
    if start.startswith(b"PAR1"):
        return parquet_table(file)
    if start.startswith(b"ARROW1"):  # whose parser reserves whatever room a damaged file asks for
        raise InputError(
            f"{file.name} is an Arrow file. Save it as Parquet, or pass it as a frame."
        )
    encoding = _encoding(file, storage)
    if is_json_lines(file) or re.match(
        r'\s*(\[\s*[{\]]|\{\s*["}])', next(decoded(file, encoding, 4096))
    ):
        table = json_table(file, encoding)
    else:
        table = delimited_table(file, encoding, _separator(storage.separator))
    if storage.encoding is None and not encoding.startswith("utf"):
        word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", " ".join(map(" ".join, table.head)))
        table.notes.append(
            f"Its text was taken as {encoding}{f', as in {word[0]!r}' if word else ''}. "
            "If that garbles names, pass encoding= (--encoding)."
        )
    return table


def _encoding(file: File, storage: Storage) -> str:
    encoding = storage.encoding
    if encoding is None:
        return codecs.lookup(detect_encoding(file)).name
    try:
        "a".encode(encoding)
        if codecs.lookup(encoding).name in _ESCAPINGS:
            raise LookupError(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"Unknown encoding {encoding!r:.60}. encoding= takes such as utf-8, cp1252 or utf-16."
        ) from None
    return encoding


def _separator(separator: object) -> str | None:
    if separator is None:
        return None
    mark = _SEPARATORS.get(separator, separator) if isinstance(separator, str) else ""
    if len(mark) != 1 or not mark.isascii() or mark in '"\n\r\0\\':
        raise InputError(
            f"separator= takes one character, such as ';', or 'tab': {separator!r:.60}."
        )
    return mark
