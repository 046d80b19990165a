import pytest

from daemon.demo.sample import Sample
from tests.daemon.support import Site


def meanings(site: Site) -> dict[str, str | None]:
    return {
        each["sector"]: each["counts_as"] for each in site.run("sectors", "list", "--all", "--json").json()["sectors"]
    }


def test_codes_roll_up_and_same_names_merge(site: Site) -> None:
    codes = ";Industry codes\n;CODE\tDESCRIPTION\nI01002\tFARMING\nI0100206\tCATTLE\nI64000\tRETAIL\nI65000\tRETAIL\n"
    file = site.write("industry_codes.txt", codes + "I6500011\tSHOES\n")
    for _ in range(2):
        assert "2 sectors" in site.run("sectors", "load", file, "--code-length", 6, "--merge-same-names").out
    assert meanings(site) == {
        "I01002": "I01002",
        "I0100206": "I01002",
        "I64000": "I64000",
        "I65000": "I64000",
        "I6500011": "I64000",
    }


def test_children_roll_up_to_the_depth_asked_and_not_by_default(site: Site) -> None:
    file = site.write("tree.csv", '\ufeffParent,Code,Name\r\nmid,leaf,"Oil, crude"\r\ntop,mid,Oil\r\n,top,Energy\r\n')
    site.run("sectors", "load", file)
    assert meanings(site) == {"leaf": "leaf", "mid": "mid", "top": "top"}
    site.run("sectors", "load", file, "--depth", 2)
    assert meanings(site) == {"leaf": "mid", "mid": "mid", "top": "top"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("code,parent\na,b\nb,a\n", "own ancestor"),
        ("code,parent\nbanks,finanse\nfinance,\n", "did you mean 'finance'"),
        ("code,name\na,Oil, crude\n", "line 2"),
        ("code,name\na,Oil\nA,Gas\n", "line 3"),
        ("code,titel\na,Oil\n", "titel"),
        ("a,Oil\n", "needs a header"),
        ("code,name\n", "no rows"),
    ],
)
def test_faulty_taxonomy_is_refused_whole(site: Site, content: str, words: str) -> None:
    assert words in site.refusal("sectors", "load", site.write("tree.csv", content))
    assert meanings(site) == {}


def test_titles_stay_text_on_a_terminal(site: Site) -> None:
    site.run("sectors", "load", site.write("tree.tsv", "[bold]a\t\x1b[2Jwiped[/]\n"))
    listed = site.run("sectors", "list").out
    assert "[bold]a" in listed
    assert "\\x1b[2Jwiped[/]" in listed


def test_model_trained_before_the_changes_follows_them(trained: Site, sample: Sample) -> None:
    def labels() -> set[tuple[str, str]]:
        return {label[:2] for label in trained.classified_labels(sample.stream)}

    before = labels()
    trained.run("sectors", "rename", "Banking", "Finance")
    trained.run("sectors", "rename", "Retail", "Banking")
    trained.run("sectors", "merge", "Mining", "Oil and gas")
    trained.run("sectors", "retire", "Airlines")
    today = {"Banking": "Finance", "Retail": "Banking", "Mining": "Oil and gas"}
    assert {*today, "Airlines"} <= {sector for _, sector in before}
    assert labels() == {(name, today.get(sector, sector)) for name, sector in before if sector != "Airlines"}
    assert trained.count("audit_log WHERE action LIKE '% sector%'") == 4
