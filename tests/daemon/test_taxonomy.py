from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.errors import InputError
from daemon.taxonomy import Taxonomy, name_key

NAMES = ["a", "b", "c1", "c12", "e"]


def taxonomy_of(*names: str) -> Taxonomy:
    taxonomy = Taxonomy()
    for name in names:
        taxonomy.ensure(name)
    return taxonomy


def test_a_name_can_pass_to_another_sector_without_moving_old_labels() -> None:
    taxonomy = taxonomy_of("oil", "gas")
    taxonomy.rename(taxonomy.get("oil"), "crude")
    assert taxonomy.translate(["oil", "unheard of"]) == ("crude", "unheard of")
    taxonomy.rename(taxonomy.get("gas"), "oil")
    assert (taxonomy.current_names([1]), taxonomy.current_names([2])) == (("crude",), ("oil",))


@pytest.mark.parametrize("name", ["", "  ", "x" * 201, "bell\a", "GAS"])
def test_unfit_or_taken_name_is_refused(name: str) -> None:
    taxonomy = taxonomy_of("oil", "gas")
    with pytest.raises(InputError):
        taxonomy.rename(taxonomy.get("oil"), name)


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(NAMES), st.sampled_from(NAMES)), max_size=30))
def test_any_edits_leave_every_id_with_one_active_meaning(edits: list[tuple[int, str, str]]) -> None:
    taxonomy = taxonomy_of(*NAMES)
    for kind, first, second in edits:
        one, other = taxonomy.get(first), taxonomy.get(second)
        change, *arguments = [
            (taxonomy.merge, one, other),
            (taxonomy.rename, one, second.upper() + "x" * (first < second)),
            (taxonomy.retire, one),
            (taxonomy.restore, one),
            (taxonomy.set_parent, one, other),
            (taxonomy.roll_up, 1),
            (taxonomy.shorten_codes, 2),
            (taxonomy.merge_same_titles,),
        ][kind]
        one.title = second
        with suppress(InputError):
            change(*arguments)
    active = taxonomy.active()
    assert len({name_key(sector.name) for sector in taxonomy.sectors.values()}) == len(taxonomy.sectors)
    assert all(taxonomy.get(sector.name) is sector for sector in taxonomy.sectors.values())
    assert all(taxonomy.current(sector_id) in [None, *active] for sector_id in taxonomy.sectors)
