"""The drift monitor: stories go in, and shifts are raised, last and end."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from monitoring import detection
from monitoring.detection import CHECK_EVERY, LEAST_REFERENCE, MOST_WORDS, WORD_SPANS, WORDS_EVERY, Move
from monitoring.statistics import Size
from monitoring.stories import NO_SECTOR, UNSURE, Stories, join
from monitoring.window import BLOCK, Window

SECTOR, MIX, BARE, CONFIDENCE, WORDS = KINDS = "sector", "mix", "no_sector", "confidence", "words"
RETURNED, ADAPTED, FADED = "returned", "adapted", "faded"
DAY = 86_400
LEAST_DAY = 100
"""A news day has this many stories or more, and a third of the usual number. A thinner day joins the next."""
WARM_UP_DAYS = 3
"""Where a shift begins in the stream's first news days and lasts, it is those few days that were unusual."""
RECENT = 1000
EXAMPLES = 30


@dataclass(frozen=True, slots=True)
class Rules:
    reference: int
    size: Size
    persistence_days: int


@dataclass(slots=True)
class Shift:
    number: int
    kind: str
    position: int
    news_time: float
    moves: list[Move]
    article_ids: list[str]
    """Stories behind it, the most telling first."""
    lasting: bool = False
    end: str | None = None

    @property
    def onset(self) -> int:
        return self.moves[0].onset

    @property
    def live(self) -> list[Move]:
        return [move for move in self.moves if not move.over]


@dataclass(slots=True)
class State:
    """With the latest stories, all that a monitor needs in order to go on. It is stored as JSON."""

    position: int = 0
    raised: int = 0
    shifts: list[Shift] = field(default_factory=list)
    """The open ones."""
    reference_start: int = 0
    excluded: list[tuple[int, int, int]] = field(default_factory=list)
    """The signal, start and end of each past shift that is still in the window."""
    news_time: float = 0
    day_starts: list[int] = field(default_factory=lambda: [0])
    usual_day: float = 0
    days: int = 0
    warmed_up_at: int | None = None


class Monitor:
    def __init__(self, rules: Rules, state: State | None = None, latest: Stories | None = None) -> None:
        """To go on from a state, give the stories that lead up to its position, all scored by the serving model."""
        self.rules, self.state = rules, state or State()
        end = self.state.position // BLOCK * BLOCK
        pending = self.state.position - end
        blocks = 0 if latest is None else min(len(latest) - pending, rules.reference) // BLOCK
        self.window = Window(rules.reference, end - blocks * BLOCK)
        self._pending = None
        self._changed: dict[int, Shift] = {}
        if latest is not None:
            self._pending = latest[len(latest) - pending :]
            for first in range(len(latest) - pending - blocks * BLOCK, len(latest) - pending, BLOCK):
                self.window.push(latest[first : first + BLOCK])
        self.window.forget(self.state.reference_start)
        for spell in self.state.excluded:
            self.window.exclude(*spell)
        for move in self._live_moves(words=False):
            self.window.make_room(move.key)

    def feed(self, stories: Stories) -> list[Shift]:
        """Return the shifts that were raised or have changed."""
        self.state.position += len(stories)
        stories = stories if self._pending is None else join([self._pending, stories])
        whole = len(stories) // BLOCK * BLOCK
        for first in range(0, whole, BLOCK):
            self._step(stories[first : first + BLOCK])
        self._pending = stories[whole:]
        return self._take_changes()

    def rebase(self) -> None:
        """After a change of model, measure each open shift against the reference as the new model sees it."""
        for move in self._live_moves(words=False):
            hits, stories = self.window.tally(move.key, 0, move.onset, usual_only=True)
            if stories >= LEAST_REFERENCE:
                move.after, move.before = hits / stories + move.after - move.before, hits / stories

    def adapt(self, numbers: Collection[int]) -> list[Shift]:
        """End the shifts that a new model has learnt. The stream since then becomes the reference."""
        for shift in [shift for shift in self.state.shifts if shift.number in numbers]:
            self.state.reference_start = max(self.state.reference_start, min(shift.onset, self.window.end))
            self._end(shift, ADAPTED)
        self.window.forget(self.state.reference_start)
        return self._take_changes()

    def holding(self) -> list[int]:
        """The numbers of the lasting shifts in the predictions that still held on the latest news days."""
        return [
            shift.number
            for shift in self.state.shifts
            if shift.lasting and shift.kind != WORDS and any(m.days >= self.rules.persistence_days for m in shift.live)
        ]

    def shares(self) -> dict[int, tuple[float, float]]:
        """Each signal's share of the reference and of the latest stories. Empty until there is a block of them."""
        window, shares = self.window, {}
        frozen = {move.key: move.before for move in self._live_moves(words=False)}
        for signal in range(UNSURE, window.counts.shape[1] + UNSURE) if window.end > window.start else ():
            hits, stories = window.tally(signal, window.end - RECENT, window.end)
            past_hits, past = window.tally(signal, 0, window.end - RECENT, usual_only=True)
            shares[signal] = frozen.get(signal, past_hits / past if past else hits / stories), hits / stories
        return shares

    def _step(self, block: Stories) -> None:
        window, size = self.window, self.rules.size
        self._advance_time(float(np.sort(block.times)[BLOCK // 2]))  # the median, which a wrong date does not move
        window.push(block)
        if window.end % CHECK_EVERY:
            return
        if window.end % WORDS_EVERY == 0:
            self._end_what_is_over()
        moves, whole = detection.moved_signals(window, size, [move.key for move in self._live_moves(words=False)])
        self._raise(MIX if whole else SECTOR, [move for move in moves if move.key > NO_SECTOR])
        self._raise(BARE, [move for move in moves if move.key == NO_SECTOR])
        self._raise(CONFIDENCE, [move for move in moves if move.key == UNSURE])
        if window.end % WORDS_EVERY == 0:
            self._watch_words()

    def _watch_words(self) -> None:
        """A subject's words surge one after another, so they join an event that is still young."""
        known = [move.key for move in self._live_moves(words=True)]
        moves = detection.surging_words(self.window, self.rules.size, known)
        young = [s for s in self.state.shifts if s.kind == WORDS and self.window.end - s.position < WORD_SPANS[-1]]
        if not young:
            self._raise(WORDS, moves[:MOST_WORDS])
        elif moves := moves[: MOST_WORDS - len(young[0].moves)]:
            young[0].moves += moves
            young[0].article_ids = self._examples(WORDS, young[0].moves)
            self._changed[young[0].number] = young[0]

    def _raise(self, kind: str, moves: list[Move]) -> None:
        if not moves:
            return
        state = self.state
        state.raised += 1
        shift = Shift(state.raised, kind, self.window.end, state.news_time, moves, self._examples(kind, moves))
        state.shifts.append(shift)
        self._changed[shift.number] = shift
        for start, end in zip(state.day_starts, state.day_starts[1:], strict=False):
            self._count_day(shift, start, end)
        self._note_if_lasting(shift)

    def _examples(self, kind: str, moves: list[Move]) -> list[str]:
        """Stories of what rose; or where all fell, of what there was before. Each of the moves gets its turn."""
        rising = [move for move in moves if move.direction > 0]
        stories = self.window.stories(min(move.onset for move in rising) if rising else self.window.start)[::-1]
        if kind == WORDS:
            found = np.isin(stories.words, [move.key for move in moves]).sum(axis=1)
            best = np.argsort(-found, kind="stable")
            ranked = [best[(stories.words[best] == move.key).any(axis=1)] for move in moves]
        else:
            ranked = [np.flatnonzero(stories.has(move.key)) for move in rising or moves]
        turns = [each[turn] for turn in range(EXAMPLES) for each in ranked if turn < len(each)]
        return list(dict.fromkeys(stories.ids[turns]))[:EXAMPLES]

    def _advance_time(self, time: float) -> None:
        state = self.state
        stories = self.window.end - state.day_starts[-1]
        if time // DAY > state.news_time // DAY and stories >= max(LEAST_DAY, state.usual_day / 3):
            state.usual_day = (3 * state.usual_day + stories) / 4 if state.usual_day else stories
            state.day_starts = [*state.day_starts[-self.rules.persistence_days - 1 :], self.window.end]
            state.days += 1
            if state.days == WARM_UP_DAYS:
                state.warmed_up_at = self.window.end
            for shift in list(state.shifts):
                self._count_day(shift, *state.day_starts[-2:])
                self._note_if_lasting(shift)
        state.news_time = max(state.news_time, time)

    def _count_day(self, shift: Shift, start: int, end: int) -> None:
        words = self.window.word_counts(start, end) if shift.kind == WORDS else None
        size = self.rules.size if words is None else detection.word_size(self.rules.size)
        for move in shift.live:
            hits, stories = self.window.tally(move.key if words is None else NO_SECTOR, start, end)
            share = (hits if words is None else words[move.key]) / stories if stories else move.before
            held = move.direction * (share - move.before) > 0 and size.reached(move.before, share)
            move.days = move.days + 1 if held else 0

    def _note_if_lasting(self, shift: Shift) -> None:
        days, warm = self.rules.persistence_days, self.state.warmed_up_at
        if shift.lasting or not any(move.days >= days for move in shift.live):
            return
        if days and (warm is None or shift.onset < warm):
            for move in shift.live if shift.kind != WORDS else ():
                self._exclude(move.key, 0, max(move.onset, warm or 0))
            self._end(shift, FADED)
        else:
            shift.lasting = True
            self._changed[shift.number] = shift

    def _end_what_is_over(self) -> None:
        window, state, size = self.window, self.state, self.rules.size
        span = min(WORD_SPANS[-1], window.end - window.start)
        words = window.word_counts(window.end - span, window.end) if self._live_moves(words=True) else window.words
        for shift in list(state.shifts):
            for move in shift.live:
                if shift.kind == WORDS:
                    is_due = window.end - move.onset > WORD_SPANS[-1]
                    move.over = is_due and detection.is_back(
                        move, float(words[move.key]) / span, move.after, detection.word_size(size)
                    )
                elif detection.has_returned(window, move, shift.position, size):
                    move.over = True
                    self._protect_reference(move)
            if not shift.live:
                self._end(shift, RETURNED)
            elif shift.kind == WORDS and window.end - shift.position > self.rules.reference:
                self._end(shift, FADED)
        state.excluded = [spell for spell in state.excluded if spell[2] > window.start]

    def _protect_reference(self, move: Move) -> None:
        """Ordinary bursts belong in the reference. After a great one, the usual share would look like a fall."""
        hits, stories = self.window.tally(move.key, 0, self.window.end, usual_only=True)
        size = Size(self.rules.size.change / 2, self.rules.size.ratio**0.7)
        if size.reached(move.before, hits / max(stories, 1)):
            self._exclude(move.key, move.onset, self.window.end)

    def _exclude(self, signal: int, start: int, end: int) -> None:
        self.state.excluded.append((signal, start, end))
        self.window.exclude(signal, start, end)

    def _end(self, shift: Shift, reason: str) -> None:
        shift.end = reason
        self.state.shifts.remove(shift)
        self._changed[shift.number] = shift

    def _live_moves(self, words: bool) -> list[Move]:
        return [move for shift in self.state.shifts if (shift.kind == WORDS) == words for move in shift.live]

    def _take_changes(self) -> list[Shift]:
        changed, self._changed = self._changed, {}
        return [changed[number] for number in sorted(changed)]
