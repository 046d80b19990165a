import pytest
import spacy

from classifiers.errors import PipelineError
from classifiers.experiments.tagging import GAP, content_words, load_tagger
from classifiers.records import silent


def test_only_nouns_adjectives_and_verbs_are_kept_without_names_places_dates_or_common_verbs(en_core_web_sm):
    titles = ["THE PRICES FELL", ""]
    bodies = ["Exxon said last week that it sold heavy pipes in London on Monday.", "!" * 8000 + " The ships sank."]
    first, second = content_words(load_tagger(en_core_web_sm), titles, bodies, silent)
    assert [word for word in first if word != GAP] == ["price", "fall", "sell", "heavy", "pipe"]
    assert first[first.index("fall") + 1] == GAP
    assert [word for word in second if word != GAP] == ["ship", "sink"]


def test_a_pipeline_that_is_missing_or_cannot_tag_is_refused(tmp_path):
    with pytest.raises(PipelineError, match="spacy download no_such_pipeline"):
        load_tagger("no_such_pipeline")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(PipelineError, match="tags no parts of speech"):
        load_tagger(str(tmp_path))
