"""A file's bytes, unpacked and decoded a block at a time."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from wherenext.data import limits
from wherenext.data.limits import LONGEST_LINE, MB
from wherenext.errors import InputError
from wherenext.files import as_path

BLOCK_BYTES = 8 * MB
DETECTED_BYTES = 40 * MB
HALF_A_LETTER = "\ufffd"
"""Ends the text of a file that stops inside a character."""
# Given every code page, chardet takes many a list of French or Spanish names for Baltic or Big5.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class File:
    name: str
    content: Path | bytes
    """Bytes, for what can be read only once, such as a pipe."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        content = self.content
        with (
            _reading(self.name),
            content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream,
        ):
            yield stream

    def blocks(self, size: int) -> Iterator[bytes]:
        with self.open() as stream:
            unpack = _unpacker(stream)
            unpacked, done = unpack(stream) if unpack else stream, 0
            while block := unpacked.read(size):
                if (done := done + len(block)) > limits.most_unpacked(stream.tell()):
                    raise too_packed(self.name)
                yield block

    def start(self, size: int) -> bytes:
        return next(self.blocks(size), b"")

    def is_packed(self) -> bool:
        with self.open() as stream:
            return _unpacker(stream) is not None


def open_file(source: Any) -> File:
    """From a path or an open file."""
    if hasattr(source, "read"):
        return _held("the stream", source)
    path, name = as_path(source), repr(os.fsdecode(source)[-200:])
    with _reading(name):
        if path.is_file():
            return File(name, path)
        with path.open("rb") as stream:
            return _held(name, stream)


def too_packed(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than {limits.MOST_EXPANSION} times its size, which is the limit. "
        "If it is real data, unpack it and read that."
    )


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} holds more than {limits.LARGEST_HELD // MB:,} MB, the limit for what must be read "
        "in one piece. Save it as a CSV or Parquet file."
    )


def detect_encoding(file: File) -> str:
    sample = file.start(DETECTED_BYTES)
    # For ASCII, chardet would pick UTF-8 or cp1252 by chance. Only UTF-8 refuses a wrong guess.
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_DETECTED, max_bytes=len(sample))["encoding"]
    if found is None:
        raise InputError(
            f"{file.name} is not text, Parquet or an xlsx workbook. Save it as one of "
            "those, or, if it is text, name its encoding with encoding= (--encoding)."
        )
    return found


def decoded(file: File, encoding: str, size: int) -> Iterator[str]:
    """The text in pieces, with every kind of line end as \\n."""
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    done = 0
    try:
        for block in file.blocks(size):
            text = newlines.decode(block)
            yield text if done else text.removeprefix("\ufeff")
            done += len(block)
        is_whole = not decoder.getstate()[0]
        yield newlines.decode(b"", final=True) if is_whole else HALF_A_LETTER
    except UnicodeError as error:
        raise InputError(
            f"{file.name} has bytes that are not {encoding} text, near byte "
            f"{done + getattr(error, 'start', 0):,}. Name its encoding with encoding= "
            "(--encoding), such as cp1252 or utf-8."
        ) from None


def text_blocks(file: File, encoding: str, size: int | None = None) -> Iterator[str]:
    """Whole lines. A last line with no end is a block of its own."""
    rest = ""
    for piece in decoded(file, encoding, size or BLOCK_BYTES):
        text, start = rest + piece, 0
        while len(text) - start > LONGEST_LINE:
            start = text.rfind("\n", start, start + LONGEST_LINE + 1) + 1
            if not start:
                raise InputError(
                    f"{file.name} has a line of more than {LONGEST_LINE:,} characters, which is "
                    "the limit. Write one row on each line."
                )
        end = text.rfind("\n") + 1
        rest = text[end:]
        if end:
            yield text[:end]
    if rest:
        yield rest


def _unpacker(stream: IO[bytes]) -> Callable[[IO[bytes]], Any] | None:
    start = stream.read(8)
    stream.seek(0)
    return next((unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, start)), None)


def _held(name: str, stream: IO[Any]) -> File:
    held = bytearray()
    with _reading(name):
        while block := stream.read(BLOCK_BYTES):
            held += block.encode() if isinstance(block, str) else block
            if len(held) > limits.LARGEST_HELD:
                raise too_large(name)
    return File(name, bytes(held))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Copy it again.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the path and the file.") from None
