"""The options that `evaluate`, `tune` and `study` share."""

from typing import Annotated, Any

from typer import Option

from wherenext.cli.fitting import Fitting
from wherenext.cli.groups import Group

Models = Annotated[
    list[str] | None,
    Option("--models", metavar="NAME...", help="Names that `models` lists, or FILE.py:CLASS."),
]
ProtocolName = Annotated[
    str, Option("--protocol", metavar="NAME", help="replay, sts, slots or trajectory.")
]
Part = Annotated[
    str | None, Option(metavar="val|test", help="The part to ask about; by default test.")
]


def _count(text: str) -> Any:
    return Option(metavar="N", help=text)


class Questioning(Group):
    max_questions: Annotated[int | None, _count("Ask a seeded draw of so many.")] = None
    repeats: Annotated[int | None, _count("Average over seeds; 5 for slots, else 1.")] = None
    ks: Annotated[
        str | None, Option(metavar="N,N", help="List lengths to report, such as 1,5,10.")
    ] = None
    depth: Annotated[int | None, _count("List length, and MRR's limit; by default 100.")] = None
    train_share: Annotated[
        float | None, Option(metavar="SHARE", help="For training; 0.7 for sts and slots, else 0.8.")
    ] = None
    timed: Annotated[
        bool | None, Option("--timed/--untimed", help="Give or withhold a check-in's time.")
    ] = None
    new_only: Annotated[
        bool, Option("--new-only", help="Ask about first visits to eligible places only.")
    ] = False
    strangers: Annotated[
        bool | None,
        Option("--strangers/--no-strangers", help="Ask about a user's very first check-in too."),
    ] = None
    slot_hours: Annotated[int | None, _count("Hours in a slot; by default 1.")] = None
    min_trajectory: Annotated[int | None, _count("The shortest trajectory to ask about.")] = None

    def options(self, fitting: Fitting, **more: Any) -> dict[str, Any]:
        """Keyword arguments for `evaluate`, but for the models' own settings."""
        given = self.given() | fitting.given() | more
        given.pop("settings", None)
        return given
