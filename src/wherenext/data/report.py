"""What was read, what was assumed, and what was left out."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Source:
    name: str
    kind: str
    """check-ins, places, categories or friends."""
    form: str
    layout: str | None
    columns: dict[str, str]
    """The column taken for each role."""
    ignored: list[str]
    rows: int


@dataclass(frozen=True)
class LeftOut:
    """The unusable rows of one source that share a reason."""

    source: str
    kind: str
    reason: str
    count: int
    first_line: int
    unit: str

    def __str__(self) -> str:
        return f"{self.count:,} with {self.reason}, first at {self.unit} {self.first_line}"


@dataclass(frozen=True)
class Report:
    """`rows_read` is the sum of `checkins`, `repeats`, `unusable` and the counts in `cut`."""

    rows_read: int = 0
    checkins: int = 0
    users: int = 0
    places: int = 0
    first: str | None = None
    last: str | None = None
    repeats: int = 0
    unusable: int = 0
    cut: dict[str, int] = field(default_factory=dict)
    """How many check-ins each of the user's own conditions removed."""
    sources: list[Source] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def summary(self) -> list[str]:
        """A few lines, which name everything that was left out or assumed."""
        if not self.sources:
            return []
        parts = self._losses()
        return [self._headline(), *[f"Left out: {'; '.join(parts)}."] * bool(parts), *self.assumed]

    def details(self) -> list[str]:
        """Headings, each followed by its indented lines."""
        if not self.sources:
            return []
        lines = [self._headline()]
        for source in self.sources:
            layout = f", in the {source.layout} layout" if source.layout else ""
            lines.append(f"{source.name}: {counted(source.rows, 'row')} of {source.kind}")
            lines.append(f"  read as {source.form}{layout}")
            lines += [f"  {role}: {column}" for role, column in source.columns.items()]
            if source.ignored:
                lines.append(f"  not used: {listed(source.ignored)}")
        lines += ["Assumed", *(f"  {line}" for line in self.assumed or ["nothing"])]
        return [*lines, "Left out", *(f"  {line}" for line in self._losses() or ["nothing"])]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join(self.details())

    def _headline(self) -> str:
        span = f", from {self.first[:10]} to {self.last[:10]}" if self.first and self.last else ""
        return (
            f"Read {counted(self.rows_read, 'row')}: {counted(self.checkins, 'check-in')} by "
            f"{counted(self.users, 'user')} at {counted(self.places, 'place')}{span}."
        )

    def _losses(self) -> list[str]:
        several = len(self.sources) > 1
        losses = [f"{rows} of {rows.source}" if several else str(rows) for rows in self.left_out]
        if self.repeats:
            losses.append(f"{self.repeats:,} with the user, place and time of an earlier row")
        return losses + [f"{count:,} {condition}" for condition, count in self.cut.items()]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: list[str], most: int = 25) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"{name[:40]!r}" for name in names[:most]) + more
