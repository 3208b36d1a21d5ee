"""The tables that come beside check-ins: places, categories, friends and queries.

Read alone, places and queries take the options `columns`, `encoding`, `separator`, `sheet` and
`allow_unusable`, and are refused whole for one unusable row.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from wherenext.data.ledger import Ledger, tolerance_of
from wherenext.data.options import Options
from wherenext.data.report import listed
from wherenext.data.side_tables.opening import Request
from wherenext.data.side_tables.places import place_table
from wherenext.data.side_tables.queries import query_table
from wherenext.errors import unknown

_OPTIONS = ("columns", "encoding", "separator", "sheet", "allow_unusable")
logger = logging.getLogger("wherenext")


def read_places(source: Any, **options: Any) -> pl.DataFrame:
    """One row for each place, in `PLACE_SCHEMA`. Null means not stated."""
    with _request(source, options) as request:
        return place_table(request)


def read_queries(source: Any, *, day_first: bool | None = None, **options: Any) -> pl.DataFrame:
    """A frame for `recommend_many`. `at` becomes ISO text; other columns are passed through."""
    with _request(source, options) as request:
        return query_table(request, day_first)


@contextmanager
def _request(source: Any, given: dict[str, Any]) -> Iterator[Request]:
    """These tables come with no report, so what it would say is logged."""
    for name in given.keys() - _OPTIONS:
        raise unknown("option", name, _OPTIONS)
    options = Options.of(given)
    ledger = Ledger(tolerance_of(options.allow_unusable, 0))
    yield Request(source, options.storage("checkins"), options.columns, ledger)
    for sentence in ledger.assumed:
        logger.info(sentence)
    for table in ledger.sources:
        if table.ignored:
            logger.info("Columns of %s that were not used: %s.", table.name, listed(table.ignored))
    for rows in ledger.left_out:
        logger.warning("Left out of %s: %s.", rows.source, rows)
