"""The bytes of a model file: a header, a JSON manifest, raw arrays and a checksum."""

import hashlib
import json
import math
import os
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from wherenext.arrays import Array
from wherenext.errors import InputError
from wherenext.files import as_path

FORMAT_VERSION = 1
MOST_BYTES = 64 << 30
MOST_MANIFEST_BYTES = 2 << 30

_MAGIC = b"\x89wherenext\r\n"
_HEADER = struct.Struct("<12sIQQ")  # magic, format version, length of the manifest, of the file
_ALIGNMENT = 64
_DIGEST_BYTES = 32
_TYPES = {"|b1", "|u1", "|i1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"}


def encode(manifest: dict[str, Any], arrays: Mapping[str, Array]) -> Iterator[bytes | memoryview]:
    """The file, piece by piece."""
    table, size = {}, 0
    pieces: list[bytes | memoryview] = []
    for name, array in arrays.items():
        plain = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        table[name] = {"type": plain.dtype.str, "shape": plain.shape, "offset": size}
        pieces += [plain.reshape(-1).view(np.uint8).data, _padding(plain.nbytes)]
        size += plain.nbytes + len(pieces[-1])
    text = json.dumps(manifest | {"arrays": table}, separators=(",", ":"), allow_nan=False).encode()
    gap = _padding(_HEADER.size + len(text))
    length = _HEADER.size + len(text) + len(gap) + size + _DIGEST_BYTES
    digest = hashlib.sha256()
    pieces[:0] = _HEADER.pack(_MAGIC, FORMAT_VERSION, len(text), length), text, gap
    for piece in pieces:
        digest.update(piece)
        yield piece
    yield digest.digest()


def is_other_file(path: Path) -> bool:
    """Whether saving there would destroy something that is no model."""
    with suppress(OSError), path.open("rb") as file:
        return not _MAGIC.startswith(file.read(len(_MAGIC)))
    return False


def read_bytes(path: str | os.PathLike[str]) -> Array:
    """The whole file, once its header shows that it is worth reading."""
    try:
        with as_path(path).open("rb") as file:
            _check_header(file.read(_HEADER.size), os.fstat(file.fileno()).st_size, str(path))
            file.seek(0)
            return np.fromfile(file, np.uint8)
    except OSError as error:
        raise InputError(f"Cannot open the model file {path}: {error.strerror}.") from error


def decode(content: Array, title: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The manifest and the arrays, which are views of `content`."""
    text_end = _HEADER.size + _check_header(content[: _HEADER.size].tobytes(), len(content), title)
    body = content[:-_DIGEST_BYTES]
    if hashlib.sha256(body.data).digest() != content[-_DIGEST_BYTES:].tobytes():
        raise InputError(
            f"{title} is damaged: its checksum does not match. Restore it from a copy."
        )
    manifest = json.loads(body[_HEADER.size : text_end].tobytes())
    data = body[text_end + len(_padding(text_end)) :]
    arrays = {}
    for name, entry in manifest.pop("arrays").items():
        shape, offset = entry["shape"], entry["offset"]
        if entry["type"] not in _TYPES or min(offset, 0, *shape) < 0 or offset % _ALIGNMENT:
            raise ValueError(f"the array {name} is ill described")
        dtype = np.dtype(entry["type"])
        end = offset + math.prod(map(int, shape)) * dtype.itemsize
        arrays[name] = data[offset:end].view(dtype).reshape(shape)
    return manifest, arrays


def _check_header(header: bytes, size: int, title: str) -> int:
    """Returns the length of the manifest."""
    if not header:
        raise InputError(f"{title} is empty, not a wherenext model file.")
    if header[: len(_MAGIC)] != _MAGIC[: len(header)]:
        raise InputError(f"{title} is not a wherenext model file. Make one with `wherenext fit`.")
    if len(header) < _HEADER.size:
        raise InputError(f"{title} is truncated: it ends inside its header.")
    _, version, text_length, length = _HEADER.unpack(header)
    if version > FORMAT_VERSION:
        raise InputError(
            f"{title} comes from a newer wherenext: its format is {version}, and this one reads "
            f"up to {FORMAT_VERSION}. Upgrade wherenext."
        )
    if size < length:
        raise InputError(f"{title} is truncated: it has {size:,} of its {length:,} bytes.")
    if size > length or not version or _HEADER.size + text_length + _DIGEST_BYTES > length:
        raise InputError(f"{title} is damaged: its header does not fit it.")
    if size > MOST_BYTES or text_length > MOST_MANIFEST_BYTES:
        raise InputError(f"{title} is past the limit of 64 GiB, or of 2 GiB of ids and names.")
    return int(text_length)


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)
