"""The options of `wherenext.read`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wherenext.cli.groups import Group
from wherenext.cli.options import DayFirst, pairs
from wherenext.cli.terminal import note

if TYPE_CHECKING:
    from wherenext.data.checkins import Checkins


class Reading(Group):
    places: Annotated[
        Path | None, Option(metavar="FILE", help="Places, with positions, names or categories.")
    ] = None
    categories: Annotated[Path | None, Option(metavar="FILE", help="A tree of categories.")] = None
    friends: Annotated[Path | None, Option(metavar="FILE", help="Pairs of users.")] = None
    layout: Annotated[
        str | None, Option(metavar="NAME", help="A named layout, if it is not recognised.")
    ] = None
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="The column for a role, such as time=When; repeatable."),
    ] = None
    columns: Annotated[
        list[str] | None,
        Option(
            metavar="[TABLE=]ROLES",
            help="With no header, the roles in order: user,time,lat,lon,place.",
        ),
    ] = None
    encoding: Annotated[
        list[str] | None,
        Option(metavar="[TABLE=]NAME", help="Such as cp1252, or places=cp1252 for a side table."),
    ] = None
    separator: Annotated[
        list[str] | None, Option(metavar="[TABLE=]CHARACTER", help="Such as ; or tab.")
    ] = None
    sheet: Annotated[
        list[str] | None, Option(metavar="[TABLE=]NAME", help="Which sheet of a workbook.")
    ] = None
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="Such as Asia/Tokyo; by default each position's.")
    ] = None
    time_is: Annotated[
        str | None, Option(metavar="local|utc", help="Overrule what the file says of its times.")
    ] = None
    day_first: DayFirst = None
    calendar: Annotated[
        bool | None,
        Option("--calendar/--no-calendar", help="Whether weekdays and the order of days are real."),
    ] = None
    area: Annotated[
        str | None,
        Option(
            metavar="NUMBERS", help="Keep a box, SOUTH,WEST,NORTH,EAST, or a circle, LAT,LON,KM."
        ),
    ] = None
    since: Annotated[str | None, Option(metavar="TIME", help="Keep check-ins from then on.")] = None
    until: Annotated[str | None, Option(metavar="TIME", help="Keep check-ins before then.")] = None
    min_user_checkins: Annotated[
        int | None, Option(metavar="N", help="Keep users with at least so many check-ins.")
    ] = None
    min_place_checkins: Annotated[
        int | None, Option(metavar="N", help="Keep places with at least so many check-ins.")
    ] = None
    allow_unusable: Annotated[
        bool, Option("--allow-unusable", help="Go on, however many rows cannot be used.")
    ] = False

    @property
    def side_files(self) -> tuple[Path | None, ...]:
        return self.places, self.categories, self.friends

    def options(self) -> dict[str, Any]:
        """Keyword arguments for `read`: only those that were given."""
        given = self.given()
        for name in given.keys() & {"encoding", "separator", "sheet"}:
            given[name] = _by_table(given[name])
        if self.column or self.columns:
            in_order = _by_table(self.columns or []).items()
            given["columns"] = pairs("--column", given.pop("column", None)) | {
                table: [role.strip() or None for role in text.split(",")]
                for table, text in in_order
            }
        return given

    def read(self, files: Sequence[Path]) -> "Checkins":
        """Read, and say in short what was assumed and left out."""
        from wherenext.data.reader import read

        checkins = read(files, **self.options())
        note(*checkins.report.summary())
        return checkins


def _by_table(texts: list[str]) -> dict[str, str]:
    """A value speaks of the check-ins, unless it starts with the name of a side table."""
    values = {}
    for text in texts:
        table, equals, value = text.partition("=")
        if equals and table in ("checkins", "places", "categories", "friends"):
            values[table] = value
        else:
            values["checkins"] = text
    return values
