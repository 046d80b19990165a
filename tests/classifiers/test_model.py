import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpora import texts
from classifiers.errors import ModelFormatError
from classifiers.labelling import Traces
from classifiers.leads import lead_words
from classifiers.model import Model
from classifiers.records import Example
from classifiers.text import fingerprints
from tests.classifiers.support import sectors_of, trained


def answers(model, titles, bodies):
    found = model.predict(titles, bodies)
    return list(zip(found.candidates.tolist(), found.scores.tolist(), found.labels(), found.companies, strict=True))


def test_answer_does_not_depend_on_the_batch(model, unseen):
    titles, bodies = texts(unseen * 5)
    alone = [answers(model, [each.title], [each.body])[0] for each in unseen]
    assert answers(model, titles, bodies) == alone * 5 == answers(model, titles[::-1], bodies[::-1])[::-1]


def test_name_that_opens_a_title_does_not_continue_the_article_before():
    archive = [Example(str(n), "", f"Shares of Tern Inc rose {n}, and Gull Corp fell.", ("a",)) for n in range(3)]
    model, title = trained(archive).model, "TERN INC RAISES ITS PRICES"
    alone = answers(model, [title], [""])
    assert alone[0][3] == ["Tern Inc"]
    assert answers(model, ["", title], ["a share of", ""])[1:] == alone


NAME_PARTS = st.sampled_from(
    ["Acme", "Inc", "inc.", "&", "and", "Co", "(", "NYSE:", ")", "<", "A.", "of", "'s", "Bank"]
)
any_text = (
    st.text(st.characters())
    | st.lists(NAME_PARTS | st.just(" "), max_size=20).map("".join)
    | st.lists(NAME_PARTS, max_size=12).map(" ".join)
)


@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=4))
def test_any_text_is_scored_and_explained(model, articles):
    together = answers(model, *zip(*articles, strict=True))
    assert together == [answers(model, [title], [body])[0] for title, body in articles]
    assert all(0 <= score <= 1 for _, scores, _, _ in together for score in scores)
    assert model.explain(*articles[0]).companies == together[0][3]


def test_its_traces_are_the_fingerprints_and_lead_words_of_the_texts(model, unseen):
    many = texts(unseen * 20)  # more than one chunk
    model.predict(*many, traces=(traces := Traces.room(len(many[0]))))
    assert np.array_equal(traces.fingerprints, fingerprints(*many))
    assert np.array_equal(traces.lead_words, lead_words(*many))


def test_empty_batch_gives_nothing(model):
    assert answers(model, [], []) == []


@pytest.mark.parametrize("text", ["", " \n", "!" * 8000, "qzxv wvvk"])
def test_text_with_no_known_word_has_no_sector(model, text):
    assert sectors_of(model, text, text, recall_bias=10) == []


def test_headline_in_capitals_gives_the_same_sectors(model, unseen):
    same = [set(sectors_of(model, e.title, e.body)) == set(sectors_of(model, e.title.upper(), e.body)) for e in unseen]
    assert np.mean(same) > 0.98


def test_stored_model_gives_the_same_answers(model, unseen):
    loaded = Model.from_bytes(model.to_bytes())
    assert answers(loaded, *texts(unseen)) == answers(model, *texts(unseen))
    assert loaded.manifest == model.manifest


@given(st.data())
def test_damaged_model_is_refused(model, data):
    stored = model.to_bytes()
    at = data.draw(st.integers(len(stored) // 2, len(stored) - 1))
    with pytest.raises(ModelFormatError):
        Model.from_bytes(stored[:at] + data.draw(st.sampled_from([b"", bytes([stored[at] ^ 1]) + stored[at + 1 :]])))


def test_sectors_can_be_renamed_merged_and_retired(model, unseen):
    first, second, third = model.sectors[:3]
    mapping = {first: "Both", second: "Both", third: None}
    before, after = (each.predict(*texts(unseen)).labels() for each in (model, model.with_sectors(mapping)))
    assert [sorted(dict(labels)) for labels in after] == [
        sorted({mapping.get(sector, sector) for sector, _ in labels} - {None}) for labels in before
    ]


def test_explanation_is_taken_from_the_real_score(model, unseen):
    for each, labels in zip(unseen[:40], model.predict(*texts(unseen)).labels(), strict=False):
        reasons = model.explain(each.title, each.body).sectors
        assert [(reason.sector, reason.score) for reason in reasons if reason.chosen] == labels
        assert all(term.text.lower() in f"{each.title} {each.body}".lower() for term in reasons[0].terms)


def test_terms_add_up_to_the_margin(model):
    (reason, *_) = model.explain("Bank", "loans").sectors
    assert reason.bias + sum(term.weight for term in reason.terms) == pytest.approx(reason.margin, abs=1e-5)
    assert reason.terms[0].text == "loans"
