"""Finding a table's header, and the column that plays each role."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from wherenext.data.layouts import LAYOUTS, Layout
from wherenext.data.limits import MOST_TITLE_ROWS
from wherenext.data.names import Vocabulary, key_of
from wherenext.data.report import Source, counted, listed
from wherenext.data.sources.table import Table
from wherenext.errors import InputError, unknown

Choices = Mapping[str, str | None] | Sequence[str | None] | None
"""The column for some roles (None: no column), or the role of each column in order."""

_NO_ROLE = (None, "", "-", "_")
# To choose one of these is to pass over the others.
_RIVALS = {"time": ("utc",), "utc": ("time",), "lat": ("lat_lon", "lon_lat")}
_RIVALS |= {"lat_lon": ("lat", "lon", "lon_lat"), "lon_lat": ("lat", "lon", "lat_lon")}


@dataclass(frozen=True)
class Found:
    table: Table
    roles: dict[str, int]
    start: int
    header: list[str]
    layout: Layout | None = None

    def batches(self, *only: str) -> Iterator[pl.DataFrame]:
        wanted = {role: at for role, at in self.roles.items() if not only or role in only}
        return self.table.batches(wanted, self.start) if wanted else iter(())

    def title(self, role: str) -> str:
        return self.header[self.roles[role]] if self.header else ""

    def describe(self, kind: str, rows: int) -> Source:
        columns = {
            role: repr(self.title(role)[:60]) if self.header else f"column {at + 1}"
            for role, at in self.roles.items()
        }
        ignored = [
            name for at, name in enumerate(self.header) if name and at not in self.roles.values()
        ]
        layout = self.layout.name if self.layout else None
        return Source(self.table.name, kind, self.table.form, layout, columns, ignored, rows)

    def notes(self) -> list[str]:
        titles = sum(map(any, self.table.head[: self.start - bool(self.header)]))
        skipped = f"Skipped {counted(titles, self.table.unit)} above the table."
        return [skipped] * bool(titles) + self.table.notes


def find_columns(
    table: Table, vocabulary: Vocabulary, choices: Choices = None, layout: Layout | None = None
) -> Found:
    if not any(map(any, table.head)) and not table.named:
        return Found(table, {}, 0, [])
    if choices is not None and not isinstance(choices, Mapping):
        return _in_order(table, vocabulary, choices, layout)
    choices = _checked(choices or {}, vocabulary)
    layouts = [layout] if layout else LAYOUTS[vocabulary.kind]
    scores = [_score(row, vocabulary, choices) for row in table.head[: MOST_TITLE_ROWS + 1]]
    best = scores.index(max(scores))
    meets_needs = scores[best][0] == len(vocabulary.needs)
    has_header = table.named or (meets_needs and (bool(choices) or not _is_data(table.head, best)))
    if not has_header and (found := _by_cells(table, vocabulary, layouts, layout is not None)):
        if choices:
            raise _no_header(table, vocabulary)
        return found
    if not table.named and not scores[best][0]:
        raise _no_header(table, vocabulary)
    header = table.head[best]
    names = {name.lower() for name in header}
    marked = next((one for one in layouts if one.header and one.header.keys() <= names), layout)
    declared = (
        {role: name for name, role in marked.header.items() if role[0] != "_"} if marked else {}
    )
    roles = _by_name(table, header, vocabulary, declared | choices, set(choices))
    return Found(table, roles, best + 1, header, marked)


def _checked(choices: Mapping[str, str | None], vocabulary: Vocabulary) -> dict[str, str | None]:
    for role, name in choices.items():
        if role not in vocabulary.names:
            raise unknown(f"role for a column of {vocabulary.kind}", role, vocabulary.names)
        if not isinstance(name, str | None):
            raise InputError(
                f"columns= takes the name of one column for {role}. A date and a time of day "
                "are the two roles date and time."
            )
    return dict(choices)


def _score(
    row: list[str], vocabulary: Vocabulary, choices: Mapping[str, str | None]
) -> tuple[int, int]:
    """How much a row looks like the header: the needs that it meets, then the roles."""
    keys = {key_of(cell) for cell in row if len(cell) < 100}
    roles = {role for role, name in choices.items() if name and key_of(name) in keys}
    for names in (vocabulary.names, vocabulary.vague):
        roles |= {role for role, usual in names.items() if keys & usual}
    return sum(bool(roles.intersection(group)) for group in vocabulary.needs), len(roles)


def _is_data(rows: list[list[str]], at: int) -> bool:
    """Ids such as user1 look like names of columns, but come again in other rows."""
    cells = set(rows[at]) - {""}
    return any(cells.intersection(row) for row in rows if row != rows[at])


def _by_name(
    table: Table,
    header: list[str],
    vocabulary: Vocabulary,
    choices: Mapping[str, str | None],
    chosen: set[str],
) -> dict[str, int]:
    keys = [key_of(name) for name in header]
    roles = {role: _named(table, header, role, name) for role, name in choices.items() if name}
    settled = set(choices).union(*(_RIVALS.get(role, ()) for role in chosen & roles.keys()))
    taken = set(roles.values())
    for names in (vocabulary.names, vocabulary.vague):
        for role, usual in names.items():
            fitting = [at for at, key in enumerate(keys) if key in usual and at not in taken]
            if role in roles or role in settled or not fitting:
                continue
            if len(fitting) > 1:
                raise InputError(
                    f"In {table.name}, the columns {listed([header[at] for at in fitting])} "
                    f"could each be the {role}. Choose one with "
                    f"{_choosing(vocabulary, role, header[fitting[-1]][:40])}."
                )
            roles[role] = fitting[0]
    for group in vocabulary.needs:
        if not roles.keys() & group and header:
            raise missing_column(table, header, vocabulary, group[0])
    return {role: roles[role] for role in vocabulary.names if role in roles}


def missing_column(
    table: Table, header: list[str], vocabulary: Vocabulary, role: str
) -> InputError:
    return InputError(
        f"Found no {role} column in {table.name}, among {listed([*filter(None, header)])}. "
        f"Name it with {_choosing(vocabulary, role, 'NAME')}. {table.advice}".rstrip()
    )


def _named(table: Table, header: list[str], role: str, name: str) -> int:
    fitting = [at for at, cell in enumerate(header) if cell == name]
    fitting = fitting or [
        at for at, cell in enumerate(header) if key_of(cell) == key_of(name) != ""
    ]
    if len(fitting) > 1:
        raise InputError(
            f"{table.name} has {len(fitting)} columns called {name!r:.60}. Rename one, or give "
            "the role of every column in order, as in columns=['user', 'place', '-', 'time']."
        )
    if not fitting:
        error = unknown("column", name, [ascii(cell[:40])[1:-1] for cell in header if cell])
        raise InputError(f"{error} It was named as the {role} of {table.name}.")
    return fitting[0]


def _choosing(vocabulary: Vocabulary, role: str, name: str) -> str:
    if vocabulary.kind == "queries":
        return f"the header {role!r}, on that column alone"
    role = role if vocabulary.kind == "check-ins" else f"{vocabulary.kind}.{role}"
    return f"columns={{{role!r}: {name!r}}} (--column {role}={repr(name)[1:-1]})"


def _no_header(table: Table, vocabulary: Vocabulary) -> InputError:
    needed = [group[0] for group in vocabulary.needs]
    order = needed if vocabulary.kind == "check-ins" else {vocabulary.kind: needed}
    first = next(row for row in table.head if any(row))
    return InputError(
        f"Found no header of {vocabulary.kind} in {table.name}, which starts {listed(first, 12)}. "
        f"If those are names, say which is which with {_choosing(vocabulary, needed[0], 'NAME')}. "
        f"If there is no header, give the role of each column in order, as in columns={order}. "
        f"{table.advice}".rstrip()
    )


def _by_cells(
    table: Table, vocabulary: Vocabulary, layouts: Sequence[Layout], forced: bool
) -> Found | None:
    """The layout with no header that most rows fit."""
    for layout in (layout for layout in layouts if layout.cells):
        found = _in_order(table, vocabulary, list(layout.cells), layout, may_have_header=False)
        margin = min(found.roles.values())
        rows = [row[margin:] for row in table.head[found.start :] if any(row)]
        if forced or 2 * sum(map(layout.fits, rows)) > len(rows):
            return found
    return None


def _in_order(
    table: Table,
    vocabulary: Vocabulary,
    order: Sequence[str | None],
    layout: Layout | None,
    may_have_header: bool = True,
) -> Found:
    if isinstance(order, str) or not isinstance(order, Sequence):
        raise InputError("columns= takes a dict of role to name, or a list of roles in order.")
    used = [
        (role, at) for at, role in enumerate(order) if role not in _NO_ROLE and str(role)[0] != "_"
    ]
    roles = {str(role): at for role, at in used}
    _checked(dict.fromkeys(roles), vocabulary)
    absent = [group[0] for group in vocabulary.needs if not roles.keys() & group]
    if absent or len(roles) < len(used):
        fault = f"has no {absent[0]}" if absent else "repeats a role"
        raise InputError(f"The list in columns= {fault}. Give each role once, and '-' to skip.")
    widest = max(map(len, table.head))
    if may_have_header and widest < len(order):
        raise InputError(
            f"columns= lists {len(order)} roles, but {table.name} has {widest} columns. "
            f"{table.advice}".rstrip()
        )
    if table.named:
        return Found(table, roles, 1, table.head[0], layout)
    # A title has one cell, or is a comment; the first row with more starts the table.
    starts = (
        at for at, row in enumerate(table.head) if sum(map(bool, row)) > 1 and row[0][:1] != "#"
    )
    start = next(starts, 0)
    rows = [row for row in table.head[start:] if any(row)]
    margin = min(next(at for at, cell in enumerate(row) if cell) for row in rows)
    margin = max(0, min(margin, widest - len(order)))
    found = Found(table, {role: at + margin for role, at in roles.items()}, start, [], layout)
    first = table.head[start]
    if (
        may_have_header
        and len(first) >= len(order) + margin
        and _score(first, vocabulary, {})[1] > 1
    ):
        return replace(found, start=start + 1, header=first)
    return found
