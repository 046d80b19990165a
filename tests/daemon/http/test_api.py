from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from daemon.demo.sample import write_articles
from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.http.api import GROUPS
from daemon.store import browsing, tokens
from daemon.store.schema import open_database
from tests.daemon.http.client import Client

ENDPOINTS = [(each.method, each.path[1:]) for group in GROUPS for each in group.endpoints]
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def found_ids(client: Client, **query) -> list[str]:
    page = client.get("articles", **query)
    older = found_ids(client, **query | {"cursor": page["next"]}) if page["next"] else []
    return [article["id"] for article in page["articles"]] + older


def test_only_a_token_in_force_gets_any_data(served) -> None:
    with closing(open_database(served.site.database_url)) as database, database.write() as connection:
        expired = tokens.create(connection, "old", "operator", "test", timedelta(seconds=-1))
    assert served.operator.get("me")["role"] == "operator"
    served.site.run("tokens", "revoke", "operator")
    for token in (None, "sw_wrong", expired, served.operator.token):
        client = replace(served.stranger, token=token)
        answers = {client.send(*each)[0] for each in [*ENDPOINTS, ("GET", "openapi.json"), ("GET", "nothing")]}
        assert answers == {401}
    assert [served.stranger.send("GET", path)[0] for path in ("/", "/metrics", "/healthz")] == [200, 200, 200]
    assert [token["name"] for token in served.site.run("tokens", "list", "--json").json()] == ["reader", "editor"]
    assert served.reader.token not in str(
        served.site.rows("SELECT * FROM tokens") + served.site.rows("SELECT * FROM audit_log")
    )


@on_sqlite
def test_roles_limit_changes_and_the_log_names_who_made_them(served) -> None:
    def refused(client: Client) -> set[str]:
        return {
            path for method, path in ENDPOINTS if client.send(method, path, {} if method == "POST" else None)[0] == 403
        }

    on_models = {"retrain", "models/promote", "models/rollback", "models/pin"}
    assert refused(served.editor) == on_models
    assert refused(served.reader) == on_models | {"feedback", "review", "review/skip"}
    served.editor.post("feedback", labels=[{"id": "a", "sectors": []}])
    served.operator.post("models/pin")
    actions = [(each["actor"], each["action"]) for each in served.site.run("audit", "--json", "--limit", 2).json()]
    assert actions == [("token:operator", "pin model"), ("token:editor", "give labels")]


@on_sqlite
def test_classify_and_explain_agree_with_the_command(served) -> None:
    articles = served.stream[:20]
    lines = served.site.run("classify", write_articles(served.site.folder / "some.jsonl", articles)).lines()
    for article, line in zip(articles, lines, strict=True):
        assert served.reader.post("classify", id=article.id, title=article.title, body=article.body) == line
        reasons = served.reader.post("explain", title=article.title, body=article.body)["sectors"]
        assert [each["sector"] for each in reasons if each["chosen"]] == [each["sector"] for each in line["sectors"]]


def test_pages_give_each_article_once_and_filters_follow_peoples_labels(served, monkeypatch) -> None:
    newest_first = [article.id for article in reversed(served.stream)]
    assert found_ids(served.reader, limit=70) == newest_first
    banks = found_ids(served.reader, sector="banking", limit=9)
    moved, other = banks[0], next(each for each in newest_first if each not in banks)
    served.editor.post("feedback", labels=[{"id": moved, "sectors": []}, {"id": other, "sectors": ["Banking"]}])
    in_sql = served.site.rows("SELECT article_id FROM article_labels WHERE sector = 'Banking'")
    assert set(found_ids(served.reader, sector="Banking", limit=9)) == {*banks[1:], other} == {row[0] for row in in_sql}
    assert served.reader.get("article", id=other)["sectors"] == [{"sector": "Banking", "score": 1, "origin": "person"}]

    ((company,),) = served.site.rows("SELECT min(company) FROM article_companies")
    named = {name for name, each in served.site.rows("SELECT * FROM article_companies") if company in each}
    assert set(found_ids(served.reader, company=company.upper())) == named
    assert found_ids(served.reader, headline="%") == []

    later = '{"id": "kept", "title": "Later", "body": ""}\n{"id": "sample-1-199", "status": "canceled"}\n'
    served.site.run("run", "--from", served.site.write("later.jsonl", later))
    monkeypatch.setattr(browsing, "SEARCHED", 0)  # each call now searches one batch
    assert served.reader.get("articles", company=company)["articles"] == []
    assert found_ids(served.reader, limit=70) == ["kept", *newest_first[1:]]
    assert served.reader.send("GET", "article?id=sample-1-199")[0] == 404


def test_bad_requests_get_one_sentence(served) -> None:
    cases = [
        ("GET", "articles?sectr=Banking", None, 400, "sectr"),
        ("GET", "articles?sector=Bankng", None, 400, "did you mean 'Banking'"),
        ("GET", "articles?limit=0", None, 400, "limit"),
        ("GET", "articles?cursor=abc", None, 400, "cursor"),
        ("GET", "article?id=%00", None, 400, "id"),
        ("GET", "shares?days=nan", None, 400, "days"),
        ("GET", "classify", None, 404, "no such endpoint"),
        ("POST", "classify", b"{", 400, "JSON"),
        ("POST", "classify", {"headline": "x", "body": "y"}, 400, "title"),
        ("POST", "classify", b" " * (MAX_MESSAGE_BYTES + 1), 413, "limit"),
        ("POST", "feedback", b"\xff", 400, "JSON"),
        ("POST", "feedback", {"labels": [{"id": "a"}]}, 400, "sectors"),
        ("POST", "feedback", {"labels": [{"id": "\0", "sectors": []}]}, 400, "id"),
        ("POST", "models/promote", {"version": 2**40}, 400, "version"),
        ("POST", "models/rollback", {}, 400, "served before"),
    ]
    for method, path, body, status, words in cases:
        answer = served.operator.send(method, path, body)
        assert (answer[0], words in answer[1]["error"]) == (status, True), (path, answer)


def test_answers_match_the_openapi_description(served) -> None:
    description = served.reader.get("openapi.json")
    validate(description)
    picked = served.editor.post("review")["items"][0]["id"]
    text = {"title": served.stream[0].title, "body": served.stream[0].body}
    bodies = {"classify": text, "explain": text, "review/skip": {"id": picked}}
    bodies |= {"feedback": {"labels": [{"id": picked, "sectors": ["Mining"]}]}}
    bodies |= {"models/promote": {"version": 1}, "models/rollback": {"version": 1}}
    for method, path in ENDPOINTS:
        query = f"?id={picked}" if method == "GET" and path in ("article", "feedback") else ""
        status, answer = served.operator.send(method, path + query, bodies.get(path))
        response = description["paths"][f"/api/v1/{path}"][method.lower()]["responses"][str(status)]
        assert response["description"] == "Success.", (path, answer)
        schema = response["content"]["application/json"]["schema"]
        OAS31Validator(schema | {"components": description["components"]}).validate(answer)


def test_the_metrics_port_serves_nothing_else(trained) -> None:
    trained.configure(metrics_port=0)
    token = trained.run("tokens", "create", "ana").out.strip()
    with trained.daemon("--from", "-") as daemon:
        client = Client(daemon.logged("port of their own")["address"], token)
        assert "sectorwire_messages_total" in client.send("GET", "/metrics")[1]
        assert [client.send("GET", path)[0] for path in ("/healthz", "/", "status")] == [200, 404, 404]
        main = replace(client, address=daemon.logged("Listening")["address"])
        daemon.logged("Serving")
        assert main.post("classify", title="Bank raises savings rates", body="")["model_version"] == 1

        daemon.until(lambda: main.get("status")["daemon_running"])
        trained.configure(http_port=main.address.rpartition(":")[2])
        address, _, secret = trained.run("console", "--role", "editor").out.strip().partition("/#token=")
        assert Client(address, secret).get("me")["role"] == "editor"
