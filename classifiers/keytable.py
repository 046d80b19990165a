"""An open-addressing table from 64-bit keys to their positions, for use inside kernels.

A slot holds the key's low 39 bits above a 24-bit position, and the key's high bits choose a bucket of four slots,
so one memory access answers most look-ups.
"""

import numpy as np

from classifiers.compiled import Array, aligned_zeros, inline, kernel, loop
from classifiers.memory import AHEAD, prefetch

MOST_KEYS = 2**24 - 1
_POSITION = np.uint64(MOST_KEYS)
_BUCKET = 4
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(left: np.uint64, right: np.uint64) -> np.uint64:
    """A well-spread key for the ordered pair."""
    key = (left * _GOLDEN) ^ right
    return (key ^ (key >> np.uint64(32))) * _GOLDEN


@inline
def _tag(key: np.uint64) -> np.uint64:
    """Never zero, which marks a free slot."""
    return key << np.uint64(24) | np.uint64(1 << 63)


@inline
def _bucket(table: Array, key: np.uint64) -> np.uint64:
    return (key >> np.uint64(38)) & np.uint64(len(table) - _BUCKET)


@inline
def expect(table: Array, key: np.uint64) -> None:
    """Makes a later search for the key quick."""
    prefetch(table, _bucket(table, key))


@inline
def find(table: Array, key: np.uint64) -> int:
    """The key's position among those that built the table, or -1."""
    bucket = _bucket(table, key)
    while True:
        rest = table[bucket] ^ _tag(key)
        for slot in range(1, _BUCKET):
            rest = min(rest, table[bucket + np.uint64(slot)] ^ _tag(key))
        # One test, which nearly always goes one way: "found or not" would be mispredicted half the time.
        found = np.uint64(rest <= _POSITION)
        if table[bucket + np.uint64(_BUCKET - 1)] * (np.uint64(1) - found) == 0:
            return int(np.int64(rest * found)) - 1
        bucket = (bucket + np.uint64(_BUCKET)) & np.uint64(len(table) - 1)


@loop
def _fill(table: Array, keys: Array) -> None:
    for position, key in enumerate(keys):
        slot = _bucket(table, key)
        while table[slot] != 0:
            slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
        table[slot] = _tag(key) | np.uint64(position + 1)


def build_table(keys: Array) -> Array:
    """Where a key repeats, its first position is found."""
    if len(keys) > MOST_KEYS:
        raise ValueError(f"a table holds at most {MOST_KEYS} keys")
    size = 1 << (2 * len(keys) + 8).bit_length()
    table = aligned_zeros(size, np.uint64)
    _fill(table, keys.astype(np.uint64))
    return table


@kernel
def find_all(table: Array, keys: Array) -> Array:
    positions = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        expect(table, keys[min(index + AHEAD, len(keys) - 1)])
        positions[index] = find(table, keys[index])
    return positions


def scratch(most: int) -> Array:
    """Slots for `claim`, for groups of up to `most` keys."""
    return np.full(1 << (2 * int(most) + 4000).bit_length(), -1, np.int32)


@inline
def claim(slots: Array, keys: Array, begin: int, end: int, key: np.uint64) -> int:
    """The key's position in keys[begin:end], or else `end`. It is written at `end` in either case.

    Slots that point before `begin` count as free, so one group follows another with no clearing.
    """
    mask = np.uint64(len(slots) - 1)
    slot = (key >> np.uint64(36)) & mask
    keys[np.uint64(end)] = key
    while True:
        position = end + (slots[slot] - end) * (slots[slot] >= begin)
        if keys[np.uint64(position)] == key:  # true of a new key too, so the branch is predictable
            slots[slot] = position
            return position
        slot = (slot + np.uint64(1)) & mask
