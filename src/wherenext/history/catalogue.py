"""How a place gets its values: from a table, else from the check-ins at it."""

from collections.abc import Callable

import numpy as np
import polars as pl

from wherenext.arrays import Array, Bools, Ints
from wherenext.history.categories import spelling
from wherenext.history.lists import Lists
from wherenext.history.log import Log
from wherenext.history.places import Flag
from wherenext.history.rules import BARRED, PRIVATE, PUBLIC, SHARED


def settle_by_majority(log: Log) -> None:
    """Give each visited place the median position and the commonest category and name."""
    places, rows = log.places, log.rows
    sample = np.full(len(places), -1, np.int32)
    sample[rows.place] = np.arange(len(rows.place), dtype=np.int32)
    visited = np.flatnonzero(sample >= 0)

    def settled(choose: Callable[[pl.DataFrame], pl.DataFrame], *names: str) -> list[Array]:
        """At most places all rows agree. Only the others' need grouping, which is slow."""
        columns = {name: getattr(rows, name) for name in names}
        values = [column.take(sample) for column in columns.values()]
        disputed = np.zeros(len(places), np.bool_)
        for column, value in zip(columns.values(), values, strict=True):
            disputed[rows.place[column != value.take(rows.place)]] = True
        frame = pl.DataFrame({"place": rows.place, **columns})
        numbers, *chosen = choose(frame.filter(disputed.take(rows.place)))
        for value, choice in zip(values, chosen, strict=True):
            value[numbers.to_numpy()] = choice.to_numpy()
        return [value[visited] for value in values]

    places.move(visited, *settled(_medians, "lat", "lon"))
    places.flags[visited] |= Flag.FITTED
    _label(log, visited, *settled(_commonest, "label", "label_id"))
    (places.name[visited],) = settled(_commonest, "name")


def _medians(rows: pl.DataFrame) -> pl.DataFrame:
    lon = pl.col("lon")
    # Halfway between the two sides of the date line would be the far side of the Earth.
    middle = pl.when(lon.max() - lon.min() > 180).then(lon.quantile(0.5, "lower"))
    return rows.group_by("place").agg(pl.median("lat"), middle.otherwise(lon.median()))


def _commonest(rows: pl.DataFrame) -> pl.DataFrame:
    """Each place's commonest words, of the rows that have any."""
    names = rows.columns[1:]
    counts = rows.filter(pl.max_horizontal(names) >= 0).group_by("place", *names).len()
    return counts.sort("len", *names, descending=True).unique("place", keep="first").drop("len")


def settle_by_earliest(log: Log, by_place: Lists, touched: Ints) -> Ints:
    """Give places that came after the fit their earliest values. Returns those that changed."""
    places, rows = log.places, log.rows
    later = touched[~places.has(Flag.FITTED, touched) & (by_place.size[touched] > 0)]
    if not len(later):
        return later
    later = np.unique(later)

    def earliest(column: Ints, other: Ints) -> Ints:
        found = []
        for visits in map(by_place.of, later.tolist()):
            found.append(visits[((column[visits] >= 0) | (other[visits] >= 0)).argmax()])
        return np.array(found)

    before = _shape_of(log, later)
    free = ~places.has(Flag.STATED_POSITION, later)
    first = by_place.items[by_place.start[later[free]]]
    places.move(later[free], rows.lat[first], rows.lon[first])
    free = ~places.has(Flag.STATED_CATEGORY, later)
    first = earliest(rows.label, rows.label_id)[free]
    _label(log, later[free], rows.label[first], rows.label_id[first])
    free = ~places.has(Flag.STATED_NAME, later)
    places.name[later[free]] = rows.name[earliest(rows.name, rows.name)[free]]
    changed: Ints = later[(_shape_of(log, later) != before).any(axis=0)]
    set_access(log, changed)
    return changed


def state_places(log: Log, table: pl.DataFrame) -> Ints:
    """Take up whatever a table of places states. Returns those that it moved or labelled anew."""
    places = log.places
    numbers = places.ids.number(table["place"])
    places.grow()
    places.flags[numbers] |= Flag.LISTED
    before = _shape_of(log, numbers)

    lat, lon = table["lat"].to_numpy(), table["lon"].to_numpy()
    positioned = np.isfinite(lat) & np.isfinite(lon)
    places.move(numbers[positioned], lat[positioned], lon[positioned])
    places.flags[numbers[positioned]] |= Flag.STATED_POSITION

    label, label_id, name = (
        log.words.number(table[column]) for column in ("category", "category_id", "name")
    )
    labelled = (label >= 0) | (label_id >= 0)
    _label(log, numbers[labelled], label[labelled], label_id[labelled])
    places.flags[numbers[labelled]] |= Flag.STATED_CATEGORY
    places.name[numbers[name >= 0]] = name[name >= 0]
    places.flags[numbers[name >= 0]] |= Flag.STATED_NAME

    for column, flag in (("public", Flag.PUBLIC), ("closed", Flag.CLOSED)):
        places.flags[numbers[table[column].fill_null(False).to_numpy()]] |= flag
        places.flags[numbers[~table[column].fill_null(True).to_numpy()]] &= 255 - flag
    set_access(log, numbers)
    changed: Ints = numbers[(_shape_of(log, numbers) != before).any(axis=0)]
    return changed


def _shape_of(log: Log, numbers: Ints) -> Array:
    """What scorers' caches may depend on, with a column for each of these places."""
    places = log.places
    columns = (places.lat, places.lon, places.label, places.label_id, places.category)
    return np.array([places.has(Flag.LOCATED, numbers), *(column[numbers] for column in columns)])


def set_access(log: Log, numbers: Ints) -> None:
    places = log.places
    access = np.where(places.has(Flag.PUBLIC, numbers), PUBLIC, SHARED)
    access[_is_private(log, numbers)] = PRIVATE
    access[places.has(Flag.CLOSED, numbers) | ~places.has(Flag.LOCATED, numbers)] = BARRED
    places.access[numbers] = access


def _is_private(log: Log, numbers: Ints) -> Bools:
    """By the place's category in the tree, or by the data's own spelling of it."""
    places, labels = log.places, log.rules.private_labels
    private: Bools = log.rules.private_mask(log.categories)[places.category[numbers]]
    for words in (places.label[numbers], places.label_id[numbers]):
        for word in np.unique(words[words >= 0]).tolist():
            if spelling(log.words.texts[word]) in labels:
                private |= words == word
    return private


def _label(log: Log, numbers: Ints, label: Ints, label_id: Ints) -> None:
    places, texts = log.places, log.words.texts
    places.label[numbers], places.label_id[numbers] = label, label_id
    width = len(texts) + 1
    pairs, which = np.unique((label + np.int64(1)) * width + label_id + 1, return_inverse=True)
    joined = [
        log.categories.join(*(texts[word - 1] if word else None for word in divmod(pair, width)))
        for pair in pairs.tolist()
    ]
    places.category[numbers] = np.array(joined, np.int32)[which]
