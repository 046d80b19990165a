"""An open-addressing table from 64-bit keys to their positions, for use inside kernels.

A slot holds the key's low 40 bits above a 24-bit position, and the key's high bits choose the slot, so one memory
access answers most look-ups.
"""

import numpy as np

from classifiers.compiled import Array, inline, kernel

MOST_KEYS = 2**24 - 1
_POSITION = np.uint64(MOST_KEYS)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(left: np.uint64, right: np.uint64) -> np.uint64:
    """A well-spread key for the ordered pair."""
    key = (left * _GOLDEN) ^ right
    return (key ^ (key >> np.uint64(32))) * _GOLDEN


@inline
def find(table: Array, key: np.uint64) -> int:
    """The key's position among those that built the table, or -1."""
    mask = np.uint64(len(table) - 1)
    slot = (key >> np.uint64(38)) & mask
    while True:
        rest = table[slot] ^ (key << np.uint64(24))
        if table[slot] == 0:
            return -1
        if rest <= _POSITION:
            return int(np.int64(rest)) - 1
        slot = (slot + np.uint64(1)) & mask


@kernel
def _fill(table: Array, keys: Array) -> None:
    mask = np.uint64(len(table) - 1)
    for position, key in enumerate(keys):
        slot = (key >> np.uint64(38)) & mask
        while table[slot] != 0:
            slot = (slot + np.uint64(1)) & mask
        table[slot] = (key << np.uint64(24)) | np.uint64(position + 1)


def build_table(keys: Array) -> Array:
    """Where a key repeats, its first position is found."""
    if len(keys) > MOST_KEYS:
        raise ValueError(f"a table holds at most {MOST_KEYS} keys")
    table = np.zeros(1 << (2 * len(keys) + 8).bit_length(), np.uint64)
    _fill(table, keys.astype(np.uint64))
    return table


@kernel
def find_all(table: Array, keys: Array) -> Array:
    positions = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        positions[index] = find(table, keys[index])
    return positions


@inline
def scratch(most: int) -> Array:
    """Slots for `claim`, for groups of up to `most` keys."""
    size = 64
    while size < 2 * most:
        size *= 2
    return np.full(size, -1, np.int32)


@inline
def claim(slots: Array, keys: Array, begin: int, end: int, key: np.uint64) -> int:
    """The key's position in keys[begin:end], or `end`, where it is then written.

    Slots that point before `begin` count as free, so one group follows another with no clearing.
    """
    mask = np.uint64(len(slots) - 1)
    slot = (key >> np.uint64(36)) & mask
    while slots[slot] >= begin:
        if keys[np.uint64(slots[slot])] == key:
            return int(np.int64(slots[slot]))
        slot = (slot + np.uint64(1)) & mask
    slots[slot], keys[np.uint64(end)] = end, key
    return end
