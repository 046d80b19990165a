"""An open-addressing table from 64-bit keys to 32-bit values, for use inside kernels.

A key's high half chooses a bucket, which is one cache line: eight tags of 31 bits, and then their values. So one memory
access answers nearly every look-up.
"""

import numpy as np

from classifiers.compiled import Array, aligned_zeros, inline, kernel, loop, step
from classifiers.memory import AHEAD, choose, equal, leading_run, prefetch

_HALF = np.uint64(32)
_SLOTS, _BUCKET = np.uint64(8), np.uint64(16)
_KEYS_A_BUCKET = 3.5
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(left: np.uint64, right: np.uint64) -> np.uint64:
    """A well-spread key for the ordered pair."""
    key = (left * _GOLDEN) ^ right
    return (key ^ (key >> _HALF)) * _GOLDEN


@inline
def _tag(key: np.uint64) -> np.uint32:
    """Never zero, which marks a free slot."""
    return np.uint32(key ^ key >> _HALF | np.uint64(1 << 31))


@inline
def _bucket(table: Array, key: np.uint64) -> np.uint64:
    return (key >> _HALF) * np.uint64(np.uint32(len(table))) >> _HALF & ~(_BUCKET - np.uint64(1))


@inline
def _next(table: Array, bucket: np.uint64) -> np.uint64:
    return (bucket + _BUCKET) * np.uint64(bucket + _BUCKET < np.uint64(len(table)))


@inline
def expect(table: Array, key: np.uint64) -> None:
    """Makes a later search for the key quick."""
    prefetch(table, _bucket(table, key))


@inline
def find(table: Array, key: np.uint64) -> int:
    """The key's value, or -1."""
    return _search(table, _bucket(table, key), _tag(key))


@inline
def _search(table: Array, bucket: np.uint64, tag: np.uint32) -> int:
    while True:
        matches = equal(table, bucket, tag)
        # One test, which nearly always goes one way: "found or not" would be mispredicted half the time.
        if matches | equal(table, bucket, 0):
            return choose(matches != 0, table[bucket + _SLOTS + np.uint64(leading_run(~matches) & 7)], -1)
        bucket = _next(table, bucket)


@loop
def _fill(table: Array, keys: Array, values: Array) -> None:
    for at in range(len(keys)):
        expect(table, keys[min(at + AHEAD, len(keys) - 1)])
        bucket = _bucket(table, keys[at])
        while not equal(table, bucket, 0):
            bucket = _next(table, bucket)
        slot = bucket + np.uint64(leading_run(~equal(table, bucket, 0)))
        table[slot], table[slot + _SLOTS] = _tag(keys[at]), values[at]


def build_table(keys: Array, values: Array | None = None) -> Array:
    """The values are by default the keys' positions. Where a key repeats, its first position is found."""
    table = aligned_zeros(int(_BUCKET) * int(len(keys) / _KEYS_A_BUCKET + 16), np.uint32)
    _fill(table, keys.astype(np.uint64), (np.arange(len(keys)) if values is None else values).astype(np.uint32))
    return table


@step
def find_all(table: Array, keys: Array) -> Array:
    found = np.empty(len(keys), np.int64)
    _find_all(table, keys, np.empty(len(keys) + AHEAD, np.uint32), np.empty(len(keys), np.uint32), found)
    return found


@loop
def _find_all(table: Array, keys: Array, buckets: Array, tags: Array, found: Array) -> None:
    for at in range(len(keys)):  # apart, this runs on several keys at once
        buckets[at], tags[at] = _bucket(table, keys[at]), _tag(keys[at])
    for at in range(len(keys)):
        prefetch(table, buckets[at + AHEAD])
        found[at] = _search(table, np.uint64(buckets[at]), tags[at])


@kernel
def scratch(most: int) -> Array:
    """Slots for `claim`, for groups of up to `most` keys."""
    size = 256
    while size < min(8 * most, 2 * most + 30_000):
        size *= 2
    slots = np.empty(size, np.int32)
    slots[:] = -1
    return slots


@inline
def claim(slots: Array, keys: Array, begin: int, end: int, key: np.uint64) -> tuple[int, int]:
    """The key's position in keys[begin:end], which grows to take a new key, and then the end. keys[end] is overwritten.

    Slots that point before `begin` count as free, so one group follows another with no clearing.
    """
    mask = np.uint64(len(slots) - 1)
    slot = (key >> np.uint64(36)) & mask
    keys[np.uint64(end)] = key
    while True:
        is_new = slots[slot] < begin
        position = choose(is_new, end, slots[slot])
        if keys[np.uint64(position)] == key:  # true of a new key too, so the branch is predictable
            slots[slot] = position
            return position, end + is_new
        slot = (slot + np.uint64(1)) & mask
