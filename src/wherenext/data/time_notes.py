"""What the times of a whole set turn out to mean, and the words that tell the user."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wherenext.data.local_time import Timekeeper
from wherenext.data.units import DAY, HOUR

INSTANTS_THAT_TELL = 50
ROWS_WITH_A_QUIET_HOUR = 20


def as_dates(rows: pl.DataFrame, keeper: Timekeeper, known: bool | None) -> pl.Series | None:
    """The local times as midnights, if the source holds dates alone. Before zones are applied.

    `known` says whether it does, for rows that join a set.
    """
    for some in (rows.head(100), rows):  # the first rows nearly always settle it
        written = some["time"].fill_null(some["utc"]).to_numpy()
        if not len(written) or written[0] % HOUR or ((written - written[0]) % DAY).any():
            return None
    at_midnight, is_local = not written[0] % DAY, not rows["time"].has_nulls()
    if known is not None:
        is_dates = known and (at_midnight or not is_local)
    elif is_local:
        spelt_so = not any(column.with_clock for column in keeper.columns)
        is_dates = at_midnight and (spelt_so or bool(np.ptp(written)))
    else:
        likely = any(found.layout and found.layout.often_dates for found in keeper.sources)
        is_epochs = all(column.unit for column in keeper.columns)
        tells = likely or (len(written) >= INSTANTS_THAT_TELL and (at_midnight or is_epochs))
        is_dates = tells and bool(np.ptp(written))
    # An epoch for a date is midnight in the collector's zone, which is under 12 hours from UTC.
    return pl.Series("time", (written + DAY // 2) // DAY * DAY) if is_dates else None


def time_notes(keeper: Timekeeper, rows: pl.DataFrame, time_of_day: bool) -> Iterator[str]:
    routes = +keeper.routes
    for unit in dict.fromkeys(column.unit for column in keeper.columns if column.unit):
        yield f"Times are numbers, taken as {unit.name}."
    if keeper.order.found is not None:
        first = "day" if keeper.order.found else "month"
        yield f"Dates have the {first} first, as {keeper.order.proof!r} shows."
    if not time_of_day:
        yield "Times are dates with no time of day, so the hour signals are off."
        return
    if dates := sum(column.dates_only for column in keeper.columns):
        yield f"{dates:,} rows have a date with no time of day, taken as midnight."
    names = [name for name, _ in keeper.zones.most_common()]
    zones = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    zone = f"the zone {keeper.zone}" if keeper.zone else f"the zone at each position ({zones})"
    if names and not keeper.zone and names[0].startswith("Antarctica/"):
        yield "Most positions lie in Antarctica. Are lat and lon swapped?"
    doubt = "If that is wrong"
    if rows.height >= ROWS_WITH_A_QUIET_HOUR:
        hour = _quietest_hour(rows["time"])
        doubt = f"The quietest hour is {hour:02}:00; if that is not at night"
    shifts = {"utc by offset": "the offset column", "utc by zone": zone}
    if by := " or ".join(words for route, words in shifts.items() if route in routes):
        yield (
            f"Times were taken as UTC and made local by {by}. {doubt}, "
            "pass time_is='local' (--time-is local)."
        )
    if routes.keys() & {"local by offset", "local by zone"}:
        order = f", in {zone}" if "local by zone" in routes else ""
        yield (f"Times were taken as local{order}. {doubt}, pass time_is='utc' (--time-is utc).")


def _quietest_hour(time: pl.Series) -> int:
    sample = time.to_physical().to_numpy()[:: len(time) // 200_000 + 1]
    counts = np.bincount(sample % DAY // HOUR, minlength=24)
    around = np.roll(counts, 1) + np.roll(counts, -1)
    return int(np.lexsort((around, counts))[0])
