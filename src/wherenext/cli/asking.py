"""The options of a question, and how its answer is shown."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wherenext.cli.groups import Group
from wherenext.cli.options import DayFirst
from wherenext.cli.output import Output
from wherenext.cli.terminal import note
from wherenext.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from wherenext.recommender import Recommender


class Asking(Group):
    near: Annotated[
        str | None, Option(metavar="LAT,LON", help="Where the user is, if not at their last place.")
    ] = None
    within_km: Annotated[float | None, Option(metavar="KM", help="No farther than this.")] = None
    categories: Annotated[
        list[str] | None,
        Option("--category", metavar="NAME", help="Only this and all below it; repeatable."),
    ] = None
    exclude: Annotated[
        list[str] | None, Option(metavar="PLACE", help="Leave this place out; repeatable.")
    ] = None
    new_only: Annotated[
        bool, Option("--new-only", help="Only places where the user has not been.")
    ] = False
    horizon: Annotated[
        str,
        Option(metavar="next|someday", help="The very next move, or this hour on some day."),
    ] = "next"
    recent: Annotated[
        list[str] | None,
        Option(metavar="PLACE@TIME", help="A visit that the model has not seen; repeatable."),
    ] = None
    explain: Annotated[
        bool, Option("--explain", help="Give each place's reason; files also get its terms.")
    ] = False
    day_first: DayFirst = None

    def options(self) -> dict[str, Any]:
        """Keyword arguments for `recommend`."""
        given = self.given()
        given.pop("day_first", None)
        if self.near is not None:
            given["near"] = self.near.split(",")
        if self.recent:
            given["recent"] = [self._visit(text) for text in self.recent]
        return given

    def moment(self, text: str) -> Any:
        from wherenext.data.moments import parse_moment

        return parse_moment(text, self.day_first)

    def _visit(self, text: str) -> tuple[str, Any]:
        place, _, time = text.rpartition("@")
        if not place:
            raise InputError(f"--recent takes PLACE@TIME, not {text!r:.100}.")
        return place, self.moment(time)


def note_stranger(model: "Recommender", user: str) -> None:
    if not model.knows(user):
        note(f"The model has no check-in of the user {user!r}, so this answer is a fallback.")


def write_answer(answer: "pl.DataFrame", output: Output) -> None:
    if answer.is_empty():
        note("No place is eligible.")
    output.write(for_reading(answer) if output.is_table else answer, private=True)


def for_reading(answer: "pl.DataFrame") -> "pl.DataFrame":
    """Without the columns that say nothing here, or that reasons need the room of."""
    idle = [column.name for column in answer if column.null_count() == len(answer) > 0]
    if not answer["fallback"].any():
        idle.append("fallback")
    if "reason" in answer.columns:
        idle += ["terms", "lat", "lon", "visited"]
    return answer.drop(set(idle))
