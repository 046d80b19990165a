"""Lays the operator's own companies and blocked names over the names that were learnt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifiers.names.matcher import BLOCKED, COMMON_WORD, COMPANY_ALONE, COMPANY_IF_MARKED, Gazetteer, spell
from classifiers.records import ListedCompany


def override(learnt: Gazetteer, companies: Sequence[ListedCompany], blocked: Sequence[str]) -> Gazetteer:
    """What is said of an entity's full name holds for all its variants. A block beats a listing."""
    if not companies and not blocked:
        return learnt
    given = [*companies, *map(ListedCompany, blocked)]
    spellings = [name for each in given for name in (each.name, *each.aliases)]
    keys = spell(spellings)[0].tolist()
    numbers = [len(learnt.entities) + at for at, each in enumerate(given) for _ in range(1 + len(each.aliases))]
    entity_of = dict(zip(keys, numbers, strict=True))

    known = spell(learnt.variants)[0].tolist()
    new = dict(zip(keys, spellings, strict=True))
    for key in known:
        new.pop(key, None)
    full_names = learnt.entity_keys[learnt.variant_entity].tolist()
    entity = np.array(
        [
            entity_of.get(key, entity_of.get(full_name, before))
            for key, full_name, before in zip(known, full_names, learnt.variant_entity.tolist(), strict=True)
        ]
        + [entity_of[key] for key in new],
        np.int32,
    )
    traits = np.append(learnt.variant_traits, np.zeros(len(new), np.uint8))
    moved = entity >= len(learnt.entities)
    traits[moved] = traits[moved] & COMMON_WORD | COMPANY_ALONE | COMPANY_IF_MARKED
    traits[entity >= len(learnt.entities) + len(companies)] |= BLOCKED
    names = [each.name for each in given]
    return replace(
        learnt,
        variants=[*learnt.variants, *new.values()],
        variant_entity=entity,
        variant_traits=traits,
        entities=[*learnt.entities, *names],
        entity_keys=np.append(learnt.entity_keys, spell(names)[0]),
    )
