"""Texts numbered in order of arrival. A number is never reused, so parameters can rely on it."""

from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from itertools import count, repeat

import numpy as np
import polars as pl

from wherenext.arrays import Array, Ints, grown
from wherenext.history.distinct import distinct_texts

ERASED = ""
_FEW = 500  # up to here, or for a column far shorter than the texts, a dictionary is quickest


class Texts:
    def __init__(self, texts: list[str]) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        numbers: dict[str | None, int] = dict(zip(self.texts, range(len(self)), strict=True))
        numbers.pop(ERASED, None)
        return numbers

    def find(self, text: str | None) -> int:
        """The text's number, or -1."""
        return self._numbers.get(text, -1)

    def find_all(self, texts: Iterable[str | None]) -> Ints:
        return np.fromiter(map(self._numbers.get, texts, repeat(-1)), np.int32)

    def number(self, column: pl.Series) -> Ints:
        """Each value's number, -1 for null. New texts are numbered in alphabetical order."""
        if len(column) <= max(_FEW, len(self) // 4):
            values = column.to_list()
            if new := {v for v in values if v and v not in self._numbers}:
                self._append(sorted(new))
            return self.find_all(values)
        if column.null_count() == len(column):
            return np.full(len(column), -1, np.int32)
        coded = isinstance(column.dtype, pl.Categorical | pl.Enum)
        return self._number_coded(column) if coded else self._number_many(column.cast(pl.String))

    def pick(self, numbers: Ints, name: str = "") -> pl.Series:
        """The texts of these numbers, null for -1."""
        texts = self.texts
        if len(numbers) > len(texts):
            return pl.Series(name, [*texts, None], pl.String).gather(numbers)
        return pl.Series(name, [texts[n] if n >= 0 else None for n in numbers.tolist()], pl.String)

    def erased(self, numbers: Ints) -> list[str]:
        texts = self.texts.copy()
        for number in numbers.tolist():
            texts[number] = ERASED
        return texts

    def _number_coded(self, column: pl.Series) -> Ints:
        """A categorical column, as the reader leaves it: one row of each code is enough."""
        codes = (column.to_physical().cast(pl.Int32) + 1).fill_null(0).to_numpy()
        of_code = np.full(codes.max() + 1, -1, np.int32)
        of_code[codes] = np.arange(len(codes), dtype=np.int32)
        used = of_code >= 0
        of_code[used] = self.number(column.gather(of_code[used]).cast(pl.String))
        return of_code.take(codes)

    def _number_many(self, column: pl.Series) -> Ints:
        known = len(self)
        both = pl.concat([pl.Series([ERASED, None, *self.texts]), column])
        firsts, which = distinct_texts(both)
        numbers = np.maximum(firsts - 2, -1)
        new = np.flatnonzero(numbers >= known)
        texts = both.gather(firsts[new])
        ordered = texts.sort()
        # Finding each text among the ordered ones takes half the time of `arg_sort`.
        numbers[new] = known + distinct_texts(pl.concat([ordered, texts]))[1][len(new) :]
        self._append(ordered.to_list())
        found: Ints = numbers.take(which[2 + known :])
        return found

    def _append(self, new: list[str]) -> None:
        if "_numbers" in vars(self):
            self._numbers.update(zip(new, count(len(self))))
        self.texts.extend(new)


class Ids(Texts):
    """Ids of users or places. Each has a hash, to order ties whatever the order of arrival."""

    def __init__(self, texts: list[str], keys: Array | None = None) -> None:
        super().__init__(texts)
        self.keys = _hash(texts) if keys is None else keys

    def without(self, numbers: Ints) -> "Ids":
        keys = self.keys.copy()
        keys[numbers] = 0
        return Ids(self.erased(numbers), keys)

    def _append(self, new: list[str]) -> None:
        if new:
            super()._append(new)
            self.keys = grown(self.keys, len(self))
            self.keys[-len(new) :] = _hash(new)


def _hash(texts: list[str]) -> Array:
    digests = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(digests, "<u8").astype(np.uint64)
