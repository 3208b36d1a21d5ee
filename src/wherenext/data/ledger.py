"""The account kept while reading, so that no row goes in silence."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import polars as pl

from wherenext.data.columns import Found
from wherenext.data.limits import MOST_ROWS
from wherenext.data.names import QUERIES
from wherenext.data.report import LeftOut, Source
from wherenext.data.sources.table import FAULT, LINE
from wherenext.data.values import Faults
from wherenext.errors import InputError

USUAL_TOLERANCE = 0.05

Cleaner = Callable[[pl.DataFrame], tuple[pl.DataFrame, Faults]]


class UnusableRows(InputError):
    lost: list[LeftOut]


@dataclass
class Ledger:
    tolerance: float
    """The share of a source's rows that may be unusable."""
    sources: list[Source] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    assumed: dict[str, None] = field(default_factory=dict)
    cut: Counter[str] = field(default_factory=Counter)

    def assume(self, sentence: str) -> None:
        self.assumed[sentence] = None

    def usable(self, found: Found, kind: str, clean: Cleaner) -> Iterator[pl.DataFrame]:
        """The usable rows of a source, cleaned, in batches. Refuses it if too many are not."""
        table, rows, lost = found.table, 0, dict[str, LeftOut]()
        for batch in _one_ahead(found.batches()):
            batch = batch if table.named else _without_empty_rows(batch)
            if batch.is_empty():
                continue
            if (rows := rows + batch.height) > MOST_ROWS:
                raise InputError(f"{table.name} has over {MOST_ROWS:,} rows, which is the limit.")
            cleaned, faults = clean(batch)
            good = pl.repeat(True, batch.height, eager=True)
            for reason, bad in {**_own_faults(batch), **faults}.items():
                if bad.any() and (bad := bad.fill_null(False) & good).any():
                    good &= ~bad
                    lines = batch[LINE].filter(bad)
                    new = LeftOut(table.name, kind, reason, 0, lines[0], table.unit)
                    known = lost.get(reason, new)
                    lost[reason] = replace(known, count=known.count + len(lines))
            yield cleaned if good.all() else cleaned.filter(good)
        self.sources.append(found.describe(kind, rows))
        self.left_out += lost.values()
        for note in found.notes():
            self.assume(f"{table.name}: {note}")
        self._check(table.name, rows, sorted(lost.values(), key=lambda lost: -lost.count))

    def _check(self, name: str, rows: int, lost: list[LeftOut]) -> None:
        count = sum(reason.count for reason in lost)
        if count > self.tolerance * rows:
            limit = f", which is over {self.tolerance * 100:g}%" if self.tolerance else ""
            fix = (
                ", choose other columns with columns= (--column), or leave them out with "
                "allow_unusable=True (--allow-unusable)"
            )
            error = UnusableRows(
                f"{count:,} of the {rows:,} rows of {name} cannot be used{limit}: "
                f"{'; '.join(map(str, lost))}. "
                f"Correct them{'' if lost[0].kind == QUERIES.kind else fix}."
            )
            error.lost = lost
            raise error


def tolerance_of(allow_unusable: object, otherwise: float) -> float:
    if allow_unusable is None or isinstance(allow_unusable, bool):
        return 1 if allow_unusable else otherwise
    if isinstance(allow_unusable, int | float) and 0 <= allow_unusable <= 1:
        return allow_unusable
    raise InputError("allow_unusable takes True, False or a share from 0 to 1.")


def _one_ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each batch is split on another core while the one before it is cleaned."""
    batch = next(batches, None)
    with ThreadPoolExecutor(1) as pool:
        while batch is not None:
            coming = pool.submit(next, batches, None) if batch.height > 10_000 else None
            yield batch
            batch = coming.result() if coming else next(batches, None)


def _own_faults(batch: pl.DataFrame) -> Faults:
    if FAULT not in batch.columns:
        return {}
    return {fault: batch[FAULT] == fault for fault in batch[FAULT].drop_nulls().unique().sort()}


def _without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    cells = batch.drop(LINE)
    if not all(column.has_nulls() for column in cells):
        return batch
    return batch.filter(cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series())
