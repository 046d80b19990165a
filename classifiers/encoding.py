"""Articles as kernels read them: in UTF-8, end to end, a chunk at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat, starmap
from operator import add
from typing import NamedTuple, cast

import numpy as np

from classifiers.compiled import Array
from classifiers.memory import REACH

Texts = Sequence[str] | Sequence[bytes]
"""Bytes must come from `utf8`."""
CHUNK_CHARACTERS = 1_000_000
"""Articles are encoded about this much at a time, which bounds memory and makes each call worth its cost."""


class Text(NamedTuple):
    """Some articles in UTF-8. Section 2i is the title of article i, and the next its body."""

    bytes: Array
    """A space follows each section, and padding the last."""
    origins: Array
    """The byte at which each section begins, and last where the padding does."""


def utf8(texts: Texts) -> list[bytes]:
    if texts and isinstance(texts[0], str):
        return list(map(str.encode, cast(Sequence[str], texts), repeat("utf-8"), repeat("replace")))
    return cast(list[bytes], list(texts))


def encode(titles: Texts, bodies: Texts) -> Text:
    parts = list(chain.from_iterable(zip(utf8(titles), utf8(bodies), strict=True)))
    origins = np.zeros(len(parts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)) + 1, out=origins[1:])
    return Text(np.frombuffer(b" ".join([*parts, b" " * 2 * REACH]), np.uint8), origins)


def chunks(titles: Texts, bodies: Texts) -> Iterator[tuple[slice, Text]]:
    """The articles a chunk at a time, each with its place among them."""
    ends = np.cumsum(np.fromiter(map(add, map(len, titles), map(len, bodies)), np.int64) + 50)
    firsts = np.flatnonzero(np.diff(ends // CHUNK_CHARACTERS, prepend=-1)).tolist()
    for place in starmap(slice, pairwise([*firsts, len(ends)])):
        yield place, encode(titles[place], bodies[place])


def passages(text: Array, starts: Array, stops: Array) -> list[str]:
    """Each span of bytes, with single spaces."""
    data, spans = text.data, zip(starts.tolist(), stops.tolist(), strict=True)
    return [" ".join(str(data[start:stop], "utf-8").split()) for start, stop in spans]
