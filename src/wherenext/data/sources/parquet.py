"""A Parquet file, and a check of the sizes that it claims."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import polars as pl

from wherenext.data.limits import MOST_ROWS, most_unpacked
from wherenext.data.sources.frames import library_errors, typed_batch
from wherenext.data.sources.streams import File, too_packed
from wherenext.data.sources.table import BATCH_ROWS, Table
from wherenext.data.sources.thrift import read_struct
from wherenext.errors import InputError

_LEAST_ROW_BYTES = 10
# The numbers of fields in parquet.thrift: of the footer, a column's chunk, and a page's header.
_ROW_GROUPS, _CHUNKS, _CHUNK_METADATA = 4, 1, 3
_VALUES, _CHUNK_BYTES, _FIRST_PAGE, _DICTIONARY_PAGE = 5, 7, 9, 11
_UNPACKED_BYTES, _PACKED_BYTES, _DATA, _DICTIONARY, _DATA_V2, _PAGE_VALUES = 2, 3, 5, 7, 8, 1


def parquet_table(file: File) -> Table:
    @contextmanager
    def scanned() -> Iterator[pl.LazyFrame]:
        # From an open file, so that Polars never takes the name for a pattern or an address.
        with file.open() as stream, library_errors(file.name):
            yield pl.scan_parquet(stream)

    with file.open() as stream, library_errors(file.name):
        limit = most_unpacked(stream.seek(0, os.SEEK_END))
        unpacked = sum(size for chunk in _chunks(stream) for size in _page_sizes(stream, chunk))
    with scanned() as scan:
        names, height = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
    if max(unpacked, height * _LEAST_ROW_BYTES) > limit:
        raise too_packed(file.name)
    if height > MOST_ROWS:
        raise InputError(f"{file.name} has more than {MOST_ROWS:,} rows, which is the limit.")

    def batches(wanted: Mapping[str, int], start: int) -> Iterator[pl.DataFrame]:
        columns = sorted(set(wanted.values()))
        for first in range(0, height, 4 * BATCH_ROWS):
            with scanned() as scan:
                rows = scan.select(pl.nth(columns)).slice(first, 4 * BATCH_ROWS).collect()
            if rows.is_empty():
                return
            yield typed_batch({role: rows[names[at]] for role, at in wanted.items()}, first)

    return Table(file.name, "Parquet", [names], batches, named=True, unit="row")


def _chunks(stream: IO[bytes]) -> list[dict[int, Any]]:
    stream.seek(-8, os.SEEK_END)
    length, mark = int.from_bytes(stream.read(4), "little"), stream.read()
    if mark != b"PAR1":
        raise ValueError("it does not end as Parquet does")
    stream.seek(-8 - length, os.SEEK_END)
    groups = read_struct(stream)[_ROW_GROUPS]
    return [chunk[_CHUNK_METADATA] for group in groups for chunk in group[_CHUNKS]]


def _page_sizes(stream: IO[bytes], chunk: dict[int, Any]) -> Iterator[int]:
    """Polars reserves whatever room a page's header asks for, and aborts if there is none."""
    if not chunk[_VALUES]:
        return
    end = stream.seek(chunk.get(_DICTIONARY_PAGE) or chunk[_FIRST_PAGE]) + chunk[_CHUNK_BYTES]
    while stream.tell() < end:
        page = read_struct(stream)
        size, packed = page[_UNPACKED_BYTES], page[_PACKED_BYTES]
        most = {_DICTIONARY: size, _DATA: chunk[_VALUES], _DATA_V2: chunk[_VALUES]}
        counts_fit = all(0 <= page[kind][_PAGE_VALUES] <= most[kind] for kind in most.keys() & page)
        if min(size, packed) < 0 or not counts_fit:
            raise ValueError("a page claims more than it holds")
        stream.seek(packed, os.SEEK_CUR)
        yield size
