"""The floors of accuracy on real news. `benchmarks.accuracy` has the whole figures."""

from benchmarks.accuracy import abstaining_archives, measure, permuted
from benchmarks.corpora import read
from classifiers.records import Recipe


def test_reuters(corpora):
    (report,) = measure(read("reuters-train", corpora), read("reuters-test", corpora), Recipe(), seeds=1)
    assert report.micro_f1 >= 0.89 and report.macro_f1 >= 0.63 and report.calibration_error < 0.05


def test_ohsumed(corpora):
    recipe = Recipe(every_article_has_sector=True, ner_pipeline="builtin")
    (report,) = measure(read("ohsumed-train", corpora), read("ohsumed-test", corpora), recipe, seeds=1)
    assert report.micro_f1 >= 0.70 and report.macro_f1 >= 0.68


def test_off_topic_news_is_left_alone_though_the_archive_has_little_or_none(corpora):
    archives, test = abstaining_archives(read("reuters-train", corpora)).values(), read("reuters-test", corpora)
    for archive, most in zip(archives, (0.4, 0.2), strict=True):
        (report,) = measure(archive, test, Recipe(ner_pipeline="builtin"), seeds=1)
        assert report.no_sector_labelled <= most and report.micro_f1 >= 0.86 and report.macro_f1 >= 0.53


def test_tuned_scikit_learn_is_beaten_on_permuted_sets(corpora):
    archive = read("reuters-train", corpora)
    results = permuted(archive[:1500], archive[1500:3000], Recipe(ner_pipeline="builtin"), count=5)
    ours, peer = (sets[:, 1].mean() for _, sets in results.values())
    assert ours > peer
