"""One question, and the scratch space in which it is worked out."""

from typing import Any, NamedTuple

import numpy as np

from wherenext.arrays import Array, Floats, Ints
from wherenext.compiled import bundle, nested
from wherenext.data.distance import Point
from wherenext.models.blend.columns import LINEAR, declare
from wherenext.models.eligibility import Filter, allows_visited, contains
from wherenext.models.parts.neighbours import Neighbours
from wherenext.models.sts.log_distance import Scratch

_ASKED = [
    ("user", np.int64),  # -1 for a stranger
    ("past", np.int64),  # how many of the user's rows lead up to the question
    ("shown", np.int64),  # rows from this number on do not exist yet
    ("latest", np.int64),  # the instant of anyone's last check-in
    ("utc", np.int64),
    ("local", np.int64),
    ("here", np.int64),  # the current place, or -1
    ("x", np.float64),  # the position, or NaN
    ("y", np.float64),
    ("z", np.float64),
    ("timed", np.bool_),
    ("someday", np.bool_),
    ("backwards", np.bool_),  # asked in training, of the log with its time reversed
    ("hours", np.bool_),  # the clock's time of day means something
    ("weekdays", np.bool_),
    ("least", np.int64),  # how many places the answer needs
    ("kinds", np.uint64),  # the filter's categories, as the tree's bits
]
_WORKED_OUT = [
    *((name, np.int64) for name in ("visits", "events", "own", "slots", "refused", "met")),
    *((name, np.int64) for name in ("anchors", "before", "home", "weekday", "day_part")),
    *((name, np.float64) for name in ("hour", "gap", "new_share", "likeness", "bond")),
    *((name, np.bool_) for name in ("located", "cut_short", "exhausted")),
]
QUESTION = np.dtype(_ASKED, align=True)
NOW = np.dtype(_ASKED + _WORKED_OUT, align=True)
Now = Any  # a record of that type

MOST_VISITS = 2000
"""The user's visits that count at all."""
MOST_EVENTS = 400
"""The latest of them, which vote by how like the present they were."""
MOST_ANCHORS = 128
SLOTS = 4096
BUCKETS = 4 * 72
RINGS = 48
UNSEEN, REFUSED = -1, -2
EVERY_KIND_BITS = 2**64 - 1

# What the first cut knows of each proposed place.
POOL, POOL_UNITS = declare(
    vote=0.002,
    visits=1,
    fade=0.1,
    moved=0.1,
    covisit=0.3,
    outing=0.05,
    alike=0.003,
    company=0.01,
    here_km=0.03,
    home_km=0.2,
    area=0.02,
    visitors=1,
    checkins=1,
    at_hour=0.5,
    idle=0.3,
    kind_share=0.01,
    kind_hour=0.01,
    gap=0.02,
    placed=LINEAR,
    new_share=0.1,
)
# Further sums by proposed place.
TALLY, _ = declare(
    eligible=0,
    cut=0,
    spare=0,
    since=0,
    steady=0,
    tried=0,
    at_hour=0,
    moved_gap=0,
    moved_back=0,
    lately=0,
    together=0,
)
# What is known of each other user.
PERSON, _ = declare(likeness=0, overlap=0, bond=0, friend=0, with_me=0, met=0)


@bundle
class Pad(NamedTuple):
    now: Array
    """One record of `NOW`."""
    trail: Ints
    """The user's visits, ending with the current one: place, instant, local time and slot."""
    slot_of: Ints
    """Over all places."""
    slots: Ints
    """The place in each slot, the user's own first; each slot's column among those chosen."""
    refused: Ints
    pool: Floats
    tally: Floats
    events: Floats
    anchors: Floats
    people: Floats
    """Over all users; zero but for those in `met`."""
    met: Ints
    by_kind: Floats
    rings: Floats
    """Sums by distance from the user."""
    heads: Ints
    queue: Ints
    inputs: Floats
    hidden: Floats
    units: Floats
    """The hidden layers of the votes' network, and then of the ranker."""
    masks: Ints
    near: Neighbours
    process: Scratch


PLACE, UTC, LOCAL, SLOT = range(4)
COLUMN = 1
_WIDEST, _MOST_UNITS = 40, 64
_PROCESS_MOVES = 12


def make_pad(n_users: int, n_places: int, slots: int) -> Pad:
    """Most of it is never touched, and so takes no memory."""

    def table(rows: int, columns: int) -> Floats:
        return np.zeros((rows, columns + 16), np.float32)  # rows 4 KiB apart would share cache sets

    return Pad(
        np.zeros(1, NOW),
        np.zeros((4, MOST_VISITS), np.int64),
        np.full(n_places, UNSEEN, np.int32),
        np.zeros((2, slots), np.int32),
        np.zeros(n_places, np.int32),
        table(len(POOL), slots),
        table(len(TALLY), slots),
        table(_WIDEST, MOST_EVENTS + 16),
        table(8, MOST_ANCHORS),
        np.zeros((n_users, len(PERSON)), np.float32),
        np.zeros(n_users, np.int32),
        table(9, 512),
        table(4, RINGS),
        np.zeros(BUCKETS, np.int32),
        np.zeros((2 * n_places + 4096, 2), np.int32),
        table(_WIDEST, slots),
        table(_WIDEST, slots),
        table(_MOST_UNITS + 1, MOST_EVENTS + 16),
        np.zeros(n_places, np.int64),
        Neighbours.among(n_users),
        Scratch.for_window(_PROCESS_MOVES),
    )


@nested(inline=True)
def position(now: Now) -> Point:
    return now.x, now.y, now.z


@nested()
def wipe(pad: Pad, now: Now) -> None:
    """Undo what the last question wrote."""
    for slot in range(now.slots):
        pad.slot_of[pad.slots[PLACE, slot]] = UNSEEN
    for table in (pad.pool, pad.tally):
        for row in range(len(table)):
            for slot in range(now.slots):
                table[row, slot] = 0
    for at in range(now.refused):
        pad.slot_of[pad.refused[at]] = UNSEEN
    for at in range(now.met):
        for column in range(pad.people.shape[1]):
            pad.people[pad.met[at], column] = 0
    now.slots = now.refused = now.met = 0


@nested(inline=True)
def open_slot(pad: Pad, now: Now, place: int, eligible: bool) -> int:
    slot: int = now.slots
    pad.slot_of[place], pad.slots[PLACE, slot] = slot, place
    pad.tally[TALLY.eligible, slot] = eligible
    now.slots += 1
    return slot


@nested(inline=True)
def propose(pad: Pad, now: Now, eligible: Filter, place: int) -> int:
    """The place's slot, opened if need be. Below 0 where the filter refuses it, or none is free."""
    slot: int = pad.slot_of[place]
    if slot != UNSEEN or now.slots == pad.slots.shape[1]:
        return slot
    if allows_visited(eligible, place, now.cut_short and contains(eligible.own, place)):
        return open_slot(pad, now, place, True)
    pad.slot_of[place], pad.refused[now.refused] = REFUSED, place
    now.refused += 1
    return REFUSED


@nested(inline=True)
def meet(pad: Pad, now: Now, user: int) -> None:
    """Call this before writing to a user's row of `people`."""
    if not pad.people[user, PERSON.met]:
        pad.people[user, PERSON.met] = 1
        pad.met[now.met] = user
        now.met += 1


def asking(pad: Pad) -> Array:
    """The part of `pad.now` to which a question is written."""
    return pad.now.view(np.uint8)[: QUESTION.itemsize].view(QUESTION)
