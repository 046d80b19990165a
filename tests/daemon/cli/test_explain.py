import json


def test_article_is_explained_alike_by_file_id_and_text(trained, sample):
    line = sample.stream.read_text().splitlines()[0]
    article, file = json.loads(line), trained.write("one.jsonl", line)
    trained.run("run", "--from", file)
    by_file = trained.run("explain", file, "--json").json()
    assert trained.run("explain", article["id"], "--json").json() == by_file
    by_text = trained.run("explain", "--title", article["title"], "--body", article["body"], "--json").json()
    assert by_text["sectors"] == by_file["sectors"]
    chosen = [{"sector": each["sector"], "score": each["score"]} for each in by_file["sectors"] if each["chosen"]]
    assert chosen == trained.run("classify", file).json()["sectors"]
    assert by_file["sectors"][0]["terms"][0]["text"] in trained.run("explain", file).out


def test_explain_says_what_it_needs(trained):
    assert "--title" in trained.refusal("explain")
    assert "neither" in trained.refusal("explain", "no-such-id")


def test_companies_show_gives_variants_and_sectors(trained, sample):
    name = next(name for result in trained.run("classify", sample.train).lines() for name in result["companies"])
    company = trained.run("companies", "show", name.upper(), "--json").json()
    assert company["name"] == name in company["variants"]
    assert 0 < max(company["sectors"].values()) <= company["articles"]
    assert name in trained.run("companies", "show", name).out
    assert "does not know" in trained.refusal("companies", "show", "Nobody Ltd")


def test_loaded_company_labels_its_articles_after_a_retrain(trained):
    trained.run("companies", "load", trained.write("list.csv", "name,aliases,sectors\nTern Marine,TernCo,Banking\n"))
    trained.run("retrain", "--wait")
    result = trained.run("classify", trained.write("one.jsonl", '{"title": "TernCo moves", "body": ""}')).json()
    assert (result["companies"], result["sectors"][0]["sector"]) == (["Tern Marine"], "Banking")
