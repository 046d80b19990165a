"""The sectors and how they relate, as plain data.

Labels, history and models all refer to a sector by an id that never changes. Renaming, merging and retiring change
only what an id counts as today, so nothing else is rewritten and each of them can be undone.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from daemon.errors import InputError

LONGEST_NAME = 200


@dataclass(slots=True)
class Sector:
    id: int
    name: str
    """What labels and results call it: the code, where there is a taxonomy."""
    title: str | None = None
    parent_id: int | None = None
    merged_into: int | None = None
    retired: bool = False


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode composition."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(slots=True)
class Taxonomy:
    sectors: dict[int, Sector] = field(default_factory=dict)
    ids: dict[str, int] = field(default_factory=dict)
    """By the `name_key` of every name, former ones included."""

    def find(self, name: str) -> Sector | None:
        sector_id = self.ids.get(name_key(name))
        return None if sector_id is None else self.sectors[sector_id]

    def get(self, name: str) -> Sector:
        if sector := self.find(name):
            return sector
        close = get_close_matches(name_key(name), self.ids, n=1)
        hint = f"did you mean {self.sectors[self.ids[close[0]]].name!r}?" if close else "see `sectorwire sectors list`."
        raise InputError(f"There is no sector {name!r}: {hint}")

    def current(self, sector_id: int) -> Sector | None:
        """The sector that an id counts as today, or None if that is retired."""
        sector = self.sectors[sector_id]
        while sector.merged_into is not None:
            sector = self.sectors[sector.merged_into]
        return None if sector.retired else sector

    def current_names(self, sector_ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted({sector.name for sector in map(self.current, sector_ids) if sector}))

    def translate(self, names: Iterable[str]) -> tuple[str, ...]:
        """Today's names for the labels of a file. Unknown ones stay as they are."""
        found = {name: self.find(name) for name in names}
        unknown = sorted(name for name, sector in found.items() if sector is None)
        return (*self.current_names(sector.id for sector in found.values() if sector), *unknown)

    def active(self) -> list[Sector]:
        return [sector for sector in self.sectors.values() if self.current(sector.id) is sector]

    def ancestors(self, sector: Sector) -> Iterator[Sector]:
        """The parent first."""
        while sector.parent_id is not None:
            sector = self.sectors[sector.parent_id]
            yield sector

    def ensure(self, name: str) -> Sector:
        """The sector of that name, added if it is new."""
        if sector := self.find(name):
            return sector
        sector = Sector(len(self.sectors) + 1, checked_name(name))
        self.sectors[sector.id] = sector
        self.ids[name_key(name)] = sector.id
        return sector

    def rename(self, sector: Sector, name: str) -> None:
        """The former name still finds the sector, until another sector is renamed to it."""
        other = self.find(name)
        if other and other is not sector and name_key(other.name) == name_key(name):
            raise InputError(f"There is already a sector {other.name!r}: to join the two, use `sectors merge`.")
        sector.name = checked_name(name)
        self.ids[name_key(name)] = sector.id

    def merge(self, source: Sector, target: Sector) -> None:
        if source is target:
            raise InputError(f"Sector {source.name!r} cannot be merged into itself.")
        self._require_active(source)
        self._require_active(target)
        source.merged_into = target.id

    def retire(self, sector: Sector) -> None:
        self._require_active(sector)
        if len(self.active()) == 1:
            raise InputError(f"Sector {sector.name!r} is the last one in use, and cannot be retired.")
        sector.retired = True

    def restore(self, sector: Sector) -> None:
        """Undo a merge or a retirement."""
        if self.current(sector.id) is sector:
            raise InputError(f"Sector {sector.name!r} is neither merged nor retired.")
        sector.merged_into, sector.retired = None, False

    def set_parent(self, sector: Sector, parent: Sector | None) -> None:
        if parent and (parent is sector or sector in self.ancestors(parent)):
            raise InputError(f"Sector {sector.name!r} would be its own ancestor.")
        sector.parent_id = parent.id if parent else None

    def roll_up(self, depth: int) -> None:
        """Merge each sector that lies deeper than `depth` into its ancestor at that depth. Roots have depth 1."""
        for sector in self.active():
            ancestors = list(self.ancestors(sector))
            if len(ancestors) >= depth:
                self._absorb(sector, ancestors[-depth])

    def shorten_codes(self, length: int) -> None:
        """Merge each coded sector with a longer code into the one named by its first `length` characters.

        A code is a name with a digit in it. The shorter code becomes a sector if it is none yet.
        """
        for sector in self.active():
            if len(sector.name) > length and any(map(str.isdigit, sector.name)):
                self._absorb(sector, self.ensure(sector.name[:length]))

    def merge_same_titles(self) -> None:
        """Merge sectors that have the same title into the one whose name sorts first."""
        first: dict[str, Sector] = {}
        for sector in sorted(self.active(), key=lambda sector: sector.name):
            if sector.title:
                self._absorb(sector, first.setdefault(name_key(sector.title), sector))

    def _absorb(self, source: Sector, target: Sector) -> None:
        if self.current(target.id) is not source:
            source.merged_into = target.id

    def _require_active(self, sector: Sector) -> None:
        if self.current(sector.id) is not sector:
            state = "retired" if sector.retired else "merged into another"
            raise InputError(f"Sector {sector.name!r} is {state}: `sectors restore` undoes that.")


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise InputError(f"A sector's name needs 1 to {LONGEST_NAME} printable characters, unlike {name[:60]!r}.")
    return name
