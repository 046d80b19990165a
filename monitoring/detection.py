"""Finds the shares that have moved in a window, and tells when one has gone back."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from monitoring.statistics import Size, adaptive_onset, g_statistic, joint_evidence, log_likelihood
from monitoring.stories import NO_SECTOR, UNSURE, Array
from monitoring.window import BLOCK, Window, column

SPANS = np.array([100, 200, 300, 500, 700, 1000, 2000])
"""The latest so many stories are compared with all before them."""
LEAST_REFERENCE = 500
CHECK_EVERY = 100
G_LIMITS = np.array([30, 28, 26, 23, 21, 17.5, 23])[:, None]
"""By span. A short one is tested on more independent stretches of the stream, so it needs more evidence. A limit is
higher by one for each 1,000 stories of reference, from 2 to 9, as a long reference has power to spare."""
G_FALL = 5
"""So much higher again for a fall, which is less urgent than a rise."""
JOINT_LIMIT, G_NAMED = 14, 11
"""The evidence for a change of the whole mix, and the G that then names a sector as part of it."""
MIX_CHANGES = 8
"""The shares of a changed mix move, in all, by this many times the least change."""
ADWIN_EVERY, G_SUSPECT, G_CONFIRMED = 500, 18, 27
WORD_SPANS, WORDS_EVERY, WORD_G_LIMIT, WORD_RATIO = (300, 600, 1000), 200, 33, 5
LEAST_WORD_STORIES = 9
"""Of thousands of rare words, some one will come together in fewer stories by chance."""
MOST_WORDS = 12
RETURN_SPANS, RETURN_EVIDENCE = (200, 500, 1000, 2000), 8


@dataclass(slots=True)
class Move:
    """A share that has moved."""

    key: int
    """A signal, or a word's key."""
    before: float
    after: float
    onset: int
    days: int = 0
    """The news days in a row on which it has held."""
    over: bool = False

    @property
    def direction(self) -> int:
        return 1 if self.after > self.before else -1


def moved_signals(window: Window, size: Size, known: Collection[int]) -> tuple[list[Move], bool]:
    """The new moves, the surest first, and whether the mix of sectors has changed as a whole."""
    if window.end - window.start <= LEAST_REFERENCE:
        return [], False
    totals = window.usual_sums()[:, None]
    hits, mass, _, stories = latest = np.stack([window.usual_sums(span // BLOCK) for span in SPANS], axis=1)
    past_hits, past_mass, _, past = np.maximum(totals - latest, 0)
    testable = (past >= LEAST_REFERENCE) & (stories == SPANS[:, None])
    testable[:, [column(signal) for signal in known]] = False
    stories, past = np.maximum(stories, 1), np.maximum(past, 1)
    before, after = past_hits / past, hits / stories
    # Sums of scores tell more than counts of labels. They vary less than counts do, which the factor makes up for.
    g = g_statistic(mass, stories, past_mass, past) * (totals[1] + 1) / (totals[2] + 1) * testable
    large = size.reached(before, after)

    sectors = slice(column(NO_SECTOR) + 1, None)
    joint = joint_evidence(g[:, sectors], ((hits + before * stories) / 2 * testable)[:, sectors])
    joint *= np.abs((after - before) * testable)[:, sectors].sum(axis=1) >= MIX_CHANGES * size.change
    named = large & (g > G_LIMITS + np.clip(past / 1000, 2, 9) + G_FALL * (after < before))
    if whole := bool(joint.max() > JOINT_LIMIT):
        named[joint.argmax(), sectors] |= (large & (g > G_NAMED))[joint.argmax(), sectors]

    sure, moves = g * named, []
    for at in sorted(np.flatnonzero(named.any(axis=0)).tolist(), key=lambda at: -sure[:, at].max()):
        span = sure[:, at].argmax()
        moves.append(Move(at + UNSURE, float(before[span, at]), float(after[span, at]), window.end - int(SPANS[span])))
    if window.end % ADWIN_EVERY == 0:
        suspects = (large & (g > G_SUSPECT)).any(axis=0) | _halves_differ(window, size)
        signals = set((np.flatnonzero(suspects & ~named.any(axis=0)) + UNSURE).tolist()).difference(known)
        moves += filter(None, (_gradual_move(window, signal, size) for signal in sorted(signals)))
    return moves, whole


def _halves_differ(window: Window, size: Size) -> Array:
    newer = window.usual_sums((window.end - window.start) // BLOCK // 2)
    (new_hits, new), (old_hits, old) = (
        (sums[0], np.maximum(sums[-1], 1)) for sums in (newer, window.usual_sums() - newer)
    )
    return size.reached(old_hits / old, new_hits / new) & (g_statistic(new_hits, new, old_hits, old) > G_SUSPECT)


def _gradual_move(window: Window, signal: int, size: Size) -> Move | None:
    """A shift too slow or too old for the fixed spans. ADWIN chooses the span, among the stories of the reference."""
    usual = window.usual[: (window.end - window.start) // BLOCK, column(signal)][::-1]
    places = np.flatnonzero(np.repeat(usual, BLOCK))
    cut = adaptive_onset(window.stories(window.start).has(signal)[places])
    if cut is None:
        return None
    onset = window.start + int(places[cut]) // BLOCK * BLOCK
    past_hits, past = window.tally(signal, window.start, onset, usual_only=True)
    hits, stories = window.tally(signal, onset, window.end, usual_only=True)
    if past < LEAST_REFERENCE or not size.reached(past_hits / past, hits / stories):
        return None
    sure = g_statistic(hits, stories, past_hits, past) > G_CONFIRMED
    return Move(signal, past_hits / past, hits / stories, onset) if sure else None


def word_size(size: Size) -> Size:
    """Only some of a subject's stories have any one of its words, but hardly any other story does."""
    return Size(size.change / 2, max(size.ratio, WORD_RATIO))


def surging_words(window: Window, size: Size, known: Collection[int]) -> list[Move]:
    """The surest first. A new subject shows in its words before any model has a sector for it."""
    found: dict[int, tuple[float, Move]] = {}
    size, counts = word_size(size), np.zeros_like(window.words)
    for shorter, span in pairwise((0, *WORD_SPANS)):
        if (past := window.end - window.start - span) < LEAST_REFERENCE:
            break
        np.add.at(counts, window.words_between(window.end - span, window.end - shorter), 1)
        counts[[0, *known]] = 0
        keys = np.flatnonzero(counts >= max(size.change * span, LEAST_WORD_STORIES))
        hits, past_hits = counts[keys], window.words[keys] - counts[keys]
        before, after = past_hits / past, hits / span
        surging = np.flatnonzero((after > before) & size.reached(before, after))
        for at, g in zip(surging, g_statistic(hits[surging], span, past_hits[surging], past), strict=True):
            if g > WORD_G_LIMIT:
                move = Move(int(keys[at]), float(before[at]), float(after[at]), window.end - span)
                found.setdefault(move.key, (g, move))
    return [move for _, move in sorted(found.values(), key=lambda pair: -pair[0])]


def has_returned(window: Window, move: Move, raised: int, size: Size) -> bool:
    """Whether a signal's latest stories are much more like the reference than like the shift."""
    for span in RETURN_SPANS:
        if window.end - span < max(raised, window.start):
            break
        hits, stories = window.tally(move.key, window.end - span, window.end)
        shifted_hits, shifted = window.tally(move.key, move.onset, window.end - span)
        level = shifted_hits / shifted if shifted else move.after
        if is_back(move, hits / stories, level, size) and (
            span == RETURN_SPANS[-1]
            or log_likelihood(hits, stories, max(move.before, 1e-3)) - log_likelihood(hits, stories, level)
            > RETURN_EVIDENCE
        ):
            return True
    return False


def is_back(move: Move, share: float, level: float, size: Size) -> bool:
    return move.direction * (share - move.before) < max(size.change / 2, move.direction * (level - move.before) / 3)
