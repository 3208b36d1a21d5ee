"""The check-ins that figures come from, and the words that identify them."""

import hashlib
from typing import Any

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError

DATA_SENTENCE = (
    "Data: {checkins:,} check-ins, {users:,} users, {places:,} places; SHA-256 {sha256:.16}."
)


def as_checkins(source: Any) -> Checkins:
    if not isinstance(source, Checkins):
        from wherenext.data.reader import read

        source = read(source)
    if not len(source):
        raise InputError("There are no check-ins to measure.")
    checkins: Checkins = source
    return checkins


def describe_data(checkins: Checkins) -> dict[str, Any]:
    return {
        "checkins": len(checkins),
        "users": checkins.rows["user"].n_unique(),
        "places": checkins.rows["place"].n_unique(),
        "sha256": _fingerprint(checkins),
    }


def _fingerprint(checkins: Checkins) -> str:
    """SHA-256 of all that was read, whatever file it came from."""
    digest = hashlib.sha256(repr(checkins.clock).encode())
    for table in (checkins.to_frame(), checkins.places, checkins.categories, checkins.friends):
        for some in table.iter_slices(100_000):
            digest.update(some.write_csv().encode())
    return digest.hexdigest()
