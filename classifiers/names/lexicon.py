"""The few words that have a fixed role in or around a name."""

from functools import cache
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, inline
from classifiers.text import word_hashes

SUFFIX, SURE_SUFFIX, WORD_SUFFIX, DOMAIN, OUTSIDE, PARTICLE, OF, TAKES_OF, AND = (1 << bit for bit in range(9))
EXCHANGE, PUBLIC, DETERMINER, INDEFINITE, LOCATIVE, ACTS = (1 << bit for bit in range(9, 15))

WORDS = {
    # Legal forms. Those that are common abbreviations too (UK, AS, KG) are left out.
    SUFFIX: "corp corporation co cos incorporated ag nv bv gmbh oyj bhd berhad sdn pte pty kk ltda kgaa pcl tbk srl",
    # Legal forms even in lower case or after a comma.
    SUFFIX | SURE_SUFFIX: "inc ltd plc llc llp lp",
    # Legal forms only where a capital letter means something.
    SUFFIX | WORD_SUFFIX: "limited company spa sa ab asa oy",
    SUFFIX | DOMAIN: "com",
    # Often capitalised, and no part of the name beside them.
    OUTSIDE: """a an the this that these those it its he she we they i you his her our their my your there here
        in on at by for from to with without of and or but nor as if when while where why how what who which
        after before since until during despite although though because however meanwhile also still yet so then
        now today yesterday tomorrow earlier later last both each every some many most more other another such
        all any no not is are was were be has have had do does did would could should about against among
        between into over under through like unlike per according note says said
        monday tuesday wednesday thursday friday saturday sunday january february april june july august
        september october november december jan feb aug sept oct nov dec
        mr mrs ms chief executive officer president chairman chairwoman ceo cfo coo cto vice director founder
        analyst spokesman spokeswoman minister secretary senator sen rep governor gov judge""",
    PARTICLE: "de del della di do du des van von der la le et y und",
    OF: "of",
    TAKES_OF: "bank banks university department ministry board institute bureau chamber association council office",
    AND: "and",
    EXCHANGE: """nyse nasdaq nasdaqgs nasdaqgm nasdaqcm amex nyseamerican nysemkt otc otcqb otcqx otcmkts tsx tsxv tse
        lse lon aim asx nzx hkex hkg sehk sgx nse bse jse epa etr fra fwb xetra euronext swx tyo krx cse cve""",
    DETERMINER: "the its new",
    DETERMINER | INDEFINITE: "a an",
    LOCATIVE: "in",
    # After a name, these show that it acts or owns, as a product or an index seldom does.
    ACTS: "said says has had have will would announced reported plans declined agreed which who shares stock",
    # Heads of names that are organisations but not companies.
    PUBLIC: """department ministry commission committee subcommittee congress senate parliament government cabinet court
        administration treasury reserve fed party university college council bureau agency authority army navy
        pentagon police nations community association federation organization organisation institute house index union
        exchange central monetary""",
}
_SLOTS = np.uint64(1 << 15)


class Lexicon(NamedTuple):
    """A table so roomy that each word has a slot of its own, chosen by the bits of its hash from `shift` up."""

    slots: Array
    """Indices into the other two, whose first entry has no role."""
    words: Array
    roles: Array
    shift: np.uint64


@cache
def lexicon() -> Lexicon:
    roles: dict[str, int] = {}
    for bits, words in WORDS.items():
        for word in words.split():
            roles[word] = roles.get(word, 0) | bits
    hashes, slots = word_hashes(list(roles)), np.zeros(_SLOTS, np.uint16)
    shift = next(at for at in np.arange(48, dtype=np.uint64) if len(np.unique((hashes >> at) % _SLOTS)) == len(hashes))
    slots[(hashes >> shift) % _SLOTS] = np.arange(1, len(hashes) + 1)
    return Lexicon(slots, np.insert(hashes, 0, 0), np.array([0, *roles.values()]), shift)


@inline
def role(words: Lexicon, word: np.uint64) -> int:
    at = words.slots[(word >> words.shift) % _SLOTS]
    return words.roles[at] * (words.words[at] == word)
