"""A column of times, in any type or spelling."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import polars as pl

from wherenext.data import epochs
from wherenext.data.date_order import DateOrder
from wherenext.data.spellings import EARLIEST, LATEST, Written, match_time, read_match, spelling_of
from wherenext.data.units import DAY, SECOND
from wherenext.data.values import numbers, only, texts
from wherenext.errors import InputError

ROWS_WORTH_A_PASS = 200
MOST_PASSES = 40
_CLOCK_ALONE = (
    r"^(?:1899-12-3[01][ T]|1900-01-01[ T])?(\d\d?(?:[:.h]\d\d|\s*[AaPp]\.?[Mm]).{0,24})$"
)
_ROUNDED = r"^\d(?:[.,]\d{1,5})?E\+\d+$"
_MICROS_PER = {"ms": 1000, "us": 1}


class Times(NamedTuple):
    wall: pl.Series
    """Microseconds since 1970 on the clock shown; null where there is no readable time."""
    offset: pl.Series
    """Its stated offset from UTC, or null."""


@dataclass
class TimeColumn:
    """Reads one column, batch by batch, and remembers what the batches have settled."""

    order: DateOrder = field(default_factory=DateOrder)
    unit: epochs.Unit | None = None
    with_clock: int = 0
    dates_only: int = 0

    def read(self, column: pl.Series) -> Times:
        if column.dtype == pl.Date or column.dtype == pl.Datetime:
            return self._typed(column)
        column = column if column.dtype.is_numeric() else texts(column)
        sample = column.drop_nulls().gather_every(column.count() // 50 + 1)
        counts = texts(sample.filter(numbers(sample).is_not_null())).str.strip_chars()
        if 2 * len(counts) > len(sample) and 2 * sum(map(_is_date, counts)) < len(counts):
            if column.dtype == pl.String and counts.str.contains(_ROUNDED).all():
                raise InputError(
                    f"Times such as {counts[0]!r} have lost their last digits, as a spreadsheet "
                    "shows long numbers. Read the file that they came from, or format the column "
                    "as whole numbers and save it again."
                )
            return self._counted(column)
        return self._written(texts(column))

    def _typed(self, column: pl.Series) -> Times:
        dtype, offset = column.dtype, _nulls(len(column))
        counts = column.to_physical().cast(pl.Int64)
        if not isinstance(dtype, pl.Datetime):
            self.dates_only += column.count()
            return Times(_in_range(counts, DAY), offset)
        self.with_clock += column.count()
        if dtype.time_unit == "ns":
            wall = _in_range(counts // 1000, 1)
        else:
            wall = _in_range(counts, _MICROS_PER[dtype.time_unit])
        if dtype.time_zone:
            zoned = wall.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(dtype.time_zone)
            offset = zoned.dt.replace_time_zone(None).to_physical() - wall
            wall += offset
        return Times(wall, offset)

    def _counted(self, column: pl.Series) -> Times:
        values = numbers(column)
        typical = values.sort().drop_nulls()[values.count() // 2]
        unit = self.unit = self.unit or epochs.unit_of(typical)
        if unit is epochs.SPREADSHEET_DAYS:
            seconds = (values * (DAY // SECOND)).round().cast(pl.Int64, strict=False)
            wall = _in_range(seconds + unit.zero // SECOND, SECOND)
        else:
            wall = (values * unit.micros).round().cast(pl.Int64, strict=False)
            if unit is epochs.NANOSECONDS:  # which a float does not hold exactly
                wall = (column.cast(pl.Int64, strict=False) // 1000).fill_null(wall)
            wall = _in_range(wall, 1)
        if unit is epochs.MILLISECONDS and typical > 1e11:
            wall = only(wall, ~values.is_between(1e8, 1e10))  # seconds, and no time in early 1970
        self.with_clock += wall.count()
        return Times(wall, wall * 0 if unit.is_instant else _nulls(len(wall)))

    def _written(self, text: pl.Series) -> Times:
        """Each common spelling in one pass of Polars, and what is left one value at a time."""
        wall, offset = _nulls(len(text)), _nulls(len(text))
        rows, left = text.is_not_null().arg_true(), text.drop_nulls()

        @cache
        def learn_order() -> None:
            self.order.learn(text.str.strip_chars())

        @cache
        def read_one(value: str) -> tuple[re.Match[str], Written] | None:
            match = match_time(value.strip())
            if match and "first" in match.re.groupindex:
                learn_order()
            written = match and read_match(match, self.order.day_first(match))
            return (match, written) if match and written else None

        for attempt in range(MOST_PASSES):
            if len(left) < ROWS_WORTH_A_PASS:
                break
            left = left.str.strip_chars() if attempt == 1 else left
            if example := read_one(left[attempt * 7919 % len(left)]):
                match, written = example
                parsed = self._like(left, match)
                self._count(written, parsed.count())
                stated = (
                    _nulls(len(left)) if written.offset is None else parsed * 0 + written.offset
                )
                if parsed.count() == len(text):
                    return Times(parsed, stated)
                wall.scatter(rows, parsed)
                offset.scatter(rows, stated)
                rows, left = rows.filter(parsed.is_null()), left.filter(parsed.is_null())
        rest = [one[1] if one else None for one in map(read_one, left)]
        for written in filter(None, rest):
            self._count(written, 1)
        if rest:
            wall.scatter(rows, pl.Series([one and one.wall for one in rest], dtype=pl.Int64))
            offset.scatter(rows, pl.Series([one and one.offset for one in rest], dtype=pl.Int64))
        return Times(wall, offset)

    def _like(self, text: pl.Series, example: re.Match[str]) -> pl.Series:
        """The times that are spelt like the example; null for the others."""
        day_first = self.order.stated if self.order.stated is not None else self.order.found
        if (spelling := spelling_of(example, day_first)) is None:
            return _nulls(len(text))
        shape, format = spelling
        alike = only(text, text.str.contains(shape))
        parsed = alike.str.to_datetime(format, time_unit="us", strict=False, cache=False)
        return _in_range(parsed.to_physical(), 1)

    def _count(self, written: Written, rows: int) -> None:
        if written.has_clock:
            self.with_clock += rows
        else:
            self.dates_only += rows


def _is_date(digits: str) -> bool:
    """Such as 20120403, which is no epoch."""
    match = match_time(digits)
    return bool(match and digits[:2] in ("19", "20") and read_match(match, None))


def with_date(date: pl.Series | None, time: pl.Series | None) -> pl.Series:
    """One column from a date and a time of day. A time that holds its own date stays as it is."""
    if date is None or time is None:
        return next(column for column in (time, date) if column is not None)
    clock = _clock_texts(time)
    if not clock.count() and time.count():
        if not (numbers(time).abs() < 1e6).any():
            return time
        clock = texts(time)  # 1830 beside a date is no epoch, and must not pass for one
    if date.dtype.is_numeric() or (date.dtype == pl.String and date.str.contains(r"^\d{5}$").any()):
        serial = numbers(date).cast(pl.Int32, strict=False)
        days = only(serial, serial.is_between(25_569, 80_000)) + epochs.SPREADSHEET_DAYS.zero // DAY
        date = texts(days.cast(pl.Date)).fill_null(texts(date))
    elif date.dtype.is_temporal():
        date = texts(TimeColumn().read(date).wall.cast(pl.Datetime("us")))
    day = texts(date).str.strip_chars().str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "")
    return (day + " " + clock).fill_null(texts(time))


def _clock_texts(time: pl.Series) -> pl.Series:
    """The cells that are a time of day alone; null for the others."""
    share = numbers(time)
    if share.count() and share.count() == time.count() and share.is_between(0, 1, "left").all():
        time = ((share * 86_400).round().cast(pl.Int64) % 86_400 * 10**9).cast(pl.Time)
    text = time.dt.to_string("%T%.f") if time.dtype == pl.Time else texts(time).str.strip_chars()
    clock = text.str.extract(_CLOCK_ALONE)
    return only(clock, ~clock.str.contains(r"^\d\d?\.\d\d\.(\d{4}|\d\d\s+\d)"))


def _nulls(length: int) -> pl.Series:
    return pl.Series([None], dtype=pl.Int64).new_from_index(0, length)


def _in_range(counts: pl.Series, micros_each: int) -> pl.Series:
    inside = counts.is_between(EARLIEST // micros_each, LATEST // micros_each, "left")
    return only(counts, inside) * micros_each
