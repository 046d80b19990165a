import pytest

from classifiers.errors import PipelineError
from classifiers.ner import Context, Judge, LiveNer
from classifiers.records import Example, ListedCompany
from tests.classifiers.support import companies_of, sectors_of, trained

GOODS = ["phones", "tablets", "laptops", "watches", "screens", "chips", "cables", "speakers"]
STORIES = [
    *((f"Apple Inc. sold {g}. Analysts said Apple (AAPL) has more {g} in Paris. - Newsco", "Gadgets") for g in GOODS),
    *((f"Boreal Drilling Corp said {g} need oil, and Jane Smith agreed on {g}. - Newsco", "Oil") for g in GOODS * 2),
]
NEWS = [Example(str(n), "", f"Item {'x' * n}. {text}", (sector,)) for n, (text, sector) in enumerate(STORIES)]


@pytest.fixture(scope="module")
def model():
    return trained(NEWS).model


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("", "Shares of Apple rose."),
        ("", "It is Apple Inc. again."),
        ("APPLE INC RAISES PRICES", ""),
        ("", "Apple's year"),
        ("", "Traders sold AAPL today."),
    ],
)
def test_variants_are_one_company(model, title, body):
    assert companies_of(model, title, body) == ["Apple Inc"]


def test_people_places_and_fruit_are_not_companies(model):
    assert companies_of(model, "", "In Paris, Jane Smith ate an apple.") == []


@pytest.mark.parametrize(
    ("body", "company"),
    [
        ("A bid by Tern Marine Ltd failed.", "Tern Marine Ltd"),
        ("A bid by Tern Marine (NYSE: TRN) failed.", "Tern Marine"),
        ("A bid by Société Élan SA failed.", "Société Élan SA"),
    ],
)
def test_unknown_name_with_a_suffix_or_ticker_is_shown_at_once(model, body, company):
    assert companies_of(model, "", body) == [company]


def test_profile_is_found_by_any_spelling(model):
    profile = model.company("APPLE INC")
    assert profile == model.company("apple")
    assert (profile.name, profile.is_company, profile.articles, profile.sectors) == (
        "Apple Inc",
        True,
        8,
        {"Gadgets": 8},
    )
    assert model.company("Nobody Ltd") is None


def test_publishers_name_gives_rote_no_vote(model):
    reasons = model.explain("", "Apple sold phones. - Newsco").sectors
    assert [count.name for reason in reasons for count in reason.rote] == ["Apple Inc"]


def test_listed_company_is_found_by_alias_and_brings_its_sector():
    model = trained(NEWS, companies=(ListedCompany("Tern Marine", ("TernCo", "Tern"), ("Shipping",)),)).model
    assert companies_of(model, "TERNCO WINS ORDER", "It went to Tern.") == ["Tern Marine"]
    assert "Shipping" in sectors_of(model, "TernCo wins order")
    assert "Shipping" not in sectors_of(model, "", "Apple sold phones. " * 40 + "One went to TernCo.")
    assert model.company("ternco").listed_sectors == ["Shipping"]


def test_listing_a_known_company_keeps_what_was_learnt():
    model = trained(NEWS, companies=(ListedCompany("Apple Computer", ("Apple",)),)).model
    assert companies_of(model, "", "So Apple Inc. did well.") == ["Apple Computer"]
    assert model.company("Apple").sectors == {"Gadgets": 8}


def test_blocked_name_is_never_a_company():
    model = trained(NEWS, blocked_names=("apple", "Tern Marine")).model
    assert companies_of(model, "", "So Apple Inc. paid Tern Marine Ltd and Boreal Drilling.") == [
        "Boreal Drilling Corp"
    ]
    assert model.company("Apple") is None


def test_verdicts_are_cached_by_pipeline_and_context(en_core_web_sm):
    contexts = [Context("A unit of Microsoft said so.", 10, 19), Context("He flew to Paris today.", 11, 16)]
    verdicts = {}
    assert Judge(en_core_web_sm, verdicts)(contexts) == [True, False]
    assert Judge(en_core_web_sm, dict.fromkeys(verdicts, True))(contexts) == [True, True]
    assert Judge("builtin", dict.fromkeys(verdicts, True))(contexts) == [True, False]


def test_missing_pipeline_is_an_error_with_the_remedy():
    with pytest.raises(PipelineError, match="spacy download xx_absent"):
        trained(NEWS, ner_pipeline="xx_absent")


def test_live_ner_takes_text_that_spacy_alone_cannot():
    bodies = ["!" * 8000 + " Tern Airways \ud83d", "so " * 400_000 + "Tern Airways"]
    assert LiveNer("builtin").companies(["", ""], bodies) == [["Tern Airways"]] * 2
