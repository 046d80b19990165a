from collections import Counter

from daemon.demo.sample import COMPANIES, NO_SECTOR, USUAL_MIX, generate
from daemon.feeds.decode import Decoder
from daemon.feeds.files import read
from daemon.feeds.settings import FeedSettings


def sector_counts(**mix: float) -> Counter[str]:
    articles = generate(2000, mix={**USUAL_MIX, **mix})
    return Counter(sector for article in articles for sector in article.labels or [NO_SECTOR])


def test_sample_depends_on_its_seed_alone(sample) -> None:
    assert list(read(sample.train, Decoder(FeedSettings()))) == generate(800)
    assert not {article.id for article in generate(50)} & {article.id for article in generate(50, seed=1)}


def test_sample_can_shift_and_withhold_sectors() -> None:
    usual, shifted = sector_counts(), sector_counts(Mining=30, Retail=0)
    assert set(usual) == {*COMPANIES, NO_SECTOR}
    assert shifted["Retail"] == 0
    assert shifted["Mining"] > 5 * usual["Mining"]
